--
-- PostgreSQL database dump
--


-- Dumped from database version 18.6
-- Dumped by pg_dump version 18.6

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

--
-- Name: stepwell_journal; Type: SCHEMA; Schema: -; Owner: -
--

CREATE SCHEMA stepwell_journal;


--
-- Name: append_events(jsonb); Type: FUNCTION; Schema: stepwell_journal; Owner: -
--

CREATE FUNCTION stepwell_journal.append_events(change jsonb) RETURNS text
    LANGUAGE plpgsql
    AS $$
DECLARE
    new runs := jsonb_populate_record(NULL::runs, change->'row');
    after bigint := change->>'after';
    this_write bigint := change->>'write';
    run_key bigint;
BEGIN
    IF change ? 'token' AND NOT still_held(change) THEN
        RETURN 'fenced';
    END IF;
    IF after = 0 THEN
        INSERT INTO runs (id, status, agent, model, parent, owner, conversation, title, created, updated, wake_at,
            seq, steps, input_tokens, output_tokens)
        VALUES (new.id, new.status, new.agent, new.model, new.parent, new.owner, new.conversation, new.title,
            new.created, new.updated, new.wake_at, new.seq, new.steps, new.input_tokens, new.output_tokens)
        ON CONFLICT DO NOTHING RETURNING key INTO run_key;
    ELSE
        UPDATE runs SET status = new.status, model = new.model, title = new.title, updated = new.updated,
            wake_at = new.wake_at, seq = new.seq, steps = new.steps, input_tokens = new.input_tokens,
            output_tokens = new.output_tokens,
            stop = stop AND status = new.status AND NOT (change->'resumed')::boolean
        WHERE id = new.id AND seq = after RETURNING key INTO run_key;
    END IF;
    IF run_key IS NULL THEN
        PERFORM FROM events
        WHERE run = (SELECT key FROM runs WHERE id = new.id) AND seq = after + 1 AND write = this_write;
        RETURN CASE WHEN FOUND THEN 'done' ELSE 'stale' END;
    END IF;
    INSERT INTO events SELECT run_key, e.seq, e.time, this_write, e.type, e.body, e.blobs
    FROM jsonb_to_recordset(change->'events') AS e (seq bigint, time float8, type text, body text, blobs text[]);
    IF change->'blobs' <> '{}' THEN
        PERFORM pg_advisory_xact_lock_shared(1400139863, 1);  -- keeps delete_run from taking them for unused
        INSERT INTO blobs SELECT b.key, b.value FROM jsonb_each_text(change->'blobs') b ON CONFLICT DO NOTHING;
        INSERT INTO blob_uses SELECT run_key, jsonb_object_keys(change->'blobs') ON CONFLICT DO NOTHING;
    END IF;
    PERFORM pg_notify('stepwell_events', new.seq || ' ' || new.id);
    RETURN 'done';
END $$;


--
-- Name: apply(bigint, jsonb); Type: FUNCTION; Schema: stepwell_journal; Owner: -
--

CREATE FUNCTION stepwell_journal.apply(me bigint, changes jsonb) RETURNS text[]
    LANGUAGE plpgsql
    AS $$
DECLARE
    change jsonb;
    answer text;
    answers text[] := '{}';
    old holds;
BEGIN
    FOR change IN SELECT jsonb_array_elements(changes) LOOP
        answer := 'done';
        CASE change->>'do'
        WHEN 'append' THEN
            answer := append_events(change);
        WHEN 'hold' THEN
            answer := take_hold(me, change);
        WHEN 'release' THEN
            DELETE FROM holds WHERE name = change->>'name' AND token = (change->>'token')::bigint;
        WHEN 'seize' THEN
            FOR old IN SELECT * FROM holds WHERE name = change->>'name' AND holder <> me LOOP
                PERFORM evict(old);
            END LOOP;
        END CASE;
        answers := answers || answer;
    END LOOP;
    RETURN answers;
END $$;


--
-- Name: booted(); Type: FUNCTION; Schema: stepwell_journal; Owner: -
--

CREATE FUNCTION stepwell_journal.booted() RETURNS timestamp with time zone
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM boots WHERE started = pg_postmaster_start_time()) THEN
        INSERT INTO boots VALUES (pg_postmaster_start_time(), clock_timestamp()) ON CONFLICT DO NOTHING;
    END IF;
    RETURN (SELECT first_used FROM boots WHERE started = pg_postmaster_start_time());
EXCEPTION WHEN insufficient_privilege OR read_only_sql_transaction THEN
    RETURN pg_postmaster_start_time();
END $$;


--
-- Name: delete_run(text); Type: FUNCTION; Schema: stepwell_journal; Owner: -
--

CREATE FUNCTION stepwell_journal.delete_run(run_id text) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
DECLARE
    run_key bigint;
    used text[];
BEGIN
    DELETE FROM runs WHERE id = run_id RETURNING key INTO run_key;
    DELETE FROM events WHERE run = run_key;
    WITH gone AS (DELETE FROM blob_uses WHERE run = run_key RETURNING hash) SELECT array_agg(hash) INTO used FROM gone;
    IF used IS NOT NULL THEN
        PERFORM pg_advisory_xact_lock(1400139863, 1);
        DELETE FROM blobs WHERE hash = ANY (used) AND NOT EXISTS (SELECT FROM blob_uses u WHERE u.hash = blobs.hash);
    END IF;
    RETURN run_key IS NOT NULL;
END $$;


SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: holds; Type: TABLE; Schema: stepwell_journal; Owner: -
--

CREATE TABLE stepwell_journal.holds (
    name text NOT NULL COLLATE pg_catalog."C",
    token bigint NOT NULL,
    holder bigint NOT NULL,
    within bigint[] NOT NULL,
    since timestamp with time zone NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='1000');


--
-- Name: evict(stepwell_journal.holds); Type: FUNCTION; Schema: stepwell_journal; Owner: -
--

CREATE FUNCTION stepwell_journal.evict(old stepwell_journal.holds) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    ended text;
BEGIN
    DELETE FROM holds WHERE name = old.name AND token = old.token;
    PERFORM pg_notify('stepwell_holders', old.name);
    FOR ended IN
        DELETE FROM holds WHERE old.token = ANY (within)
            OR (token = old.within[cardinality(old.within)] AND starts_with(name, 'conversation '))
        RETURNING name
    LOOP
        PERFORM pg_notify('stepwell_holders', ended);
    END LOOP;
END $$;


--
-- Name: holder_state(bigint, timestamp with time zone); Type: FUNCTION; Schema: stepwell_journal; Owner: -
--

CREATE FUNCTION stepwell_journal.holder_state(holder bigint, since timestamp with time zone) RETURNS text
    LANGUAGE plpgsql
    AS $$
DECLARE
    boot timestamptz;
BEGIN
    IF NOT pg_try_advisory_xact_lock_shared(holder) THEN
        RETURN 'alive';
    END IF;
    boot := booted();
    RETURN CASE WHEN since < boot AND clock_timestamp() < boot + interval '5 s' THEN 'unsure' ELSE 'dead' END;
END $$;


--
-- Name: show_presence(bigint); Type: FUNCTION; Schema: stepwell_journal; Owner: -
--

CREATE FUNCTION stepwell_journal.show_presence(me bigint) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    -- The server may not have noticed that this process's last connection broke.
    PERFORM pg_terminate_backend(pid) FROM pg_locks
    WHERE locktype = 'advisory' AND mode = 'ExclusiveLock' AND objsubid = 1 AND pid <> pg_backend_pid()
        AND (classid::bigint << 32 | objid::bigint) = me;
    PERFORM pg_advisory_lock(me);
    PERFORM booted();
    UPDATE holds SET since = clock_timestamp() WHERE holder = me;
    DELETE FROM holds WHERE CASE
        WHEN since < now() - interval '1 day' AND holder <> me THEN holder_state(holder, since) = 'dead' END;
END $$;


--
-- Name: still_held(jsonb); Type: FUNCTION; Schema: stepwell_journal; Owner: -
--

CREATE FUNCTION stepwell_journal.still_held(hold jsonb) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
BEGIN
    PERFORM FROM holds WHERE name = hold->>'name' AND token = (hold->>'token')::bigint FOR KEY SHARE;
    RETURN FOUND;
END $$;


--
-- Name: take_hold(bigint, jsonb); Type: FUNCTION; Schema: stepwell_journal; Owner: -
--

CREATE FUNCTION stepwell_journal.take_hold(me bigint, change jsonb) RETURNS text
    LANGUAGE plpgsql
    AS $$
DECLARE
    old holds;
    state text;
    around bigint[] := '{}';
    outer_hold jsonb;
BEGIN
    FOR outer_hold IN SELECT jsonb_array_elements(change->'within') LOOP
        IF NOT still_held(outer_hold) THEN
            RETURN 'fenced';
        END IF;
        around := around || (outer_hold->>'token')::bigint;
    END LOOP;
    LOOP
        INSERT INTO holds VALUES (change->>'name', (change->>'token')::bigint, me, around, clock_timestamp())
        ON CONFLICT DO NOTHING;
        IF FOUND THEN
            RETURN 'done';
        END IF;
        SELECT * INTO old FROM holds WHERE name = change->>'name';
        CONTINUE WHEN NOT FOUND;
        IF old.holder = me THEN  -- this change's first try, or a hold whose release has not got through
            DELETE FROM holds WHERE name = old.name AND token = old.token;
            CONTINUE;
        END IF;
        state := holder_state(old.holder, old.since);
        IF state = 'alive' AND EXISTS (SELECT FROM runs WHERE id = old.name AND status <> 'running') THEN
            RETURN 'idle';
        ELSIF state <> 'dead' THEN
            RETURN state;
        END IF;
        PERFORM evict(old);
    END LOOP;
END $$;


--
-- Name: push_notification_configs; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.push_notification_configs (
    task_id character varying(36) NOT NULL,
    config_id character varying(255) NOT NULL,
    config_data bytea NOT NULL,
    owner character varying(255),
    protocol_version character varying(16)
);


--
-- Name: task_events; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.task_events (
    seq bigint NOT NULL,
    task_id character varying(36) NOT NULL,
    owner character varying(255),
    task_version bigint NOT NULL,
    event_data bytea NOT NULL
);


--
-- Name: task_events_seq_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.task_events_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: task_events_seq_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.task_events_seq_seq OWNED BY public.task_events.seq;


--
-- Name: task_versions; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.task_versions (
    task_id character varying(36) NOT NULL,
    owner character varying(255),
    version bigint NOT NULL
);


--
-- Name: tasks; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.tasks (
    id character varying(36) NOT NULL,
    context_id character varying(36) NOT NULL,
    kind character varying(16) NOT NULL,
    owner character varying(255),
    last_updated timestamp without time zone,
    status json NOT NULL,
    artifacts json,
    history json,
    protocol_version character varying(16),
    metadata json
);


--
-- Name: alembic_version; Type: TABLE; Schema: stepwell_journal; Owner: -
--

CREATE TABLE stepwell_journal.alembic_version (
    version_num character varying(32) NOT NULL
);


--
-- Name: blob_uses; Type: TABLE; Schema: stepwell_journal; Owner: -
--

CREATE TABLE stepwell_journal.blob_uses (
    run bigint NOT NULL,
    hash text NOT NULL COLLATE pg_catalog."C"
);


--
-- Name: blobs; Type: TABLE; Schema: stepwell_journal; Owner: -
--

CREATE TABLE stepwell_journal.blobs (
    hash text NOT NULL COLLATE pg_catalog."C",
    body text NOT NULL
);


--
-- Name: boots; Type: TABLE; Schema: stepwell_journal; Owner: -
--

CREATE UNLOGGED TABLE stepwell_journal.boots (
    started timestamp with time zone NOT NULL,
    first_used timestamp with time zone NOT NULL
);


--
-- Name: events; Type: TABLE; Schema: stepwell_journal; Owner: -
--

CREATE TABLE stepwell_journal.events (
    run bigint NOT NULL,
    seq bigint NOT NULL,
    "time" double precision NOT NULL,
    write bigint NOT NULL,
    type text NOT NULL,
    body text NOT NULL,
    blobs text[]
);


--
-- Name: runs; Type: TABLE; Schema: stepwell_journal; Owner: -
--

CREATE TABLE stepwell_journal.runs (
    key bigint NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    status text NOT NULL,
    agent text NOT NULL,
    model text NOT NULL,
    parent text NOT NULL COLLATE pg_catalog."C",
    owner text NOT NULL COLLATE pg_catalog."C",
    conversation text NOT NULL COLLATE pg_catalog."C",
    title text NOT NULL,
    created double precision NOT NULL,
    updated double precision NOT NULL,
    wake_at double precision,
    seq bigint NOT NULL,
    steps bigint NOT NULL,
    input_tokens bigint NOT NULL,
    output_tokens bigint NOT NULL,
    stop boolean DEFAULT false NOT NULL
);


--
-- Name: runs_key_seq; Type: SEQUENCE; Schema: stepwell_journal; Owner: -
--

ALTER TABLE stepwell_journal.runs ALTER COLUMN key ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME stepwell_journal.runs_key_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: task_events seq; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.task_events ALTER COLUMN seq SET DEFAULT nextval('public.task_events_seq_seq'::regclass);


--
-- Data for Name: push_notification_configs; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: task_events; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: task_versions; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: tasks; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: alembic_version; Type: TABLE DATA; Schema: stepwell_journal; Owner: -
--

INSERT INTO stepwell_journal.alembic_version VALUES ('0002');


--
-- Data for Name: blob_uses; Type: TABLE DATA; Schema: stepwell_journal; Owner: -
--

INSERT INTO stepwell_journal.blob_uses VALUES (1, 'fbad6d7d01bf47146e2d3f8140113ed6ba510f18ead26fda7152632213e74e5b');
INSERT INTO stepwell_journal.blob_uses VALUES (2, 'fbad6d7d01bf47146e2d3f8140113ed6ba510f18ead26fda7152632213e74e5b');
INSERT INTO stepwell_journal.blob_uses VALUES (6, 'f7994a7065807c963bf1fd21174b71578881d4e6459094a4ab181c78c50a6fc7');
INSERT INTO stepwell_journal.blob_uses VALUES (7, 'f7994a7065807c963bf1fd21174b71578881d4e6459094a4ab181c78c50a6fc7');


--
-- Data for Name: blobs; Type: TABLE DATA; Schema: stepwell_journal; Owner: -
--

INSERT INTO stepwell_journal.blobs VALUES ('fbad6d7d01bf47146e2d3f8140113ed6ba510f18ead26fda7152632213e74e5b', '"Receipt(amount=1, note=''é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 é🚀\\x00\\ud800 '')"');
INSERT INTO stepwell_journal.blobs VALUES ('f7994a7065807c963bf1fd21174b71578881d4e6459094a4ab181c78c50a6fc7', '"{\"amount\":2,\"note\":\"é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 é🚀\\u0000\\ud800 \"}"');


--
-- Data for Name: boots; Type: TABLE DATA; Schema: stepwell_journal; Owner: -
--

INSERT INTO stepwell_journal.boots VALUES ('2026-12-25 15:27:08.770218+00', '2026-12-25 15:27:15.444+00');


--
-- Data for Name: events; Type: TABLE DATA; Schema: stepwell_journal; Owner: -
--

INSERT INTO stepwell_journal.events VALUES (1, 1, 1798212424.877581, 2944852263991711429, 'run_started', '{"agent":"clerk","conversation":"159ec79bb79ed84b","parent":"648eaeaf3d777179","owner":"ana","call_id":"call_aa308c3af17fbfea2a255a66","metadata":{"plan":"pro"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 2, 1798212424.877786, 2944852263991711429, 'configured', '{"model":"by-step","fingerprint":"e07742c5170d218d","tools":[{"name":"pay","description":"","parameters":{"type":"object","properties":{"amount":{"type":"integer"}},"required":["amount"]}},{"name":"send","description":"","parameters":{"type":"object","properties":{}}},{"name":"research","description":"","parameters":{"type":"object","properties":{"topic":{"type":"string"}},"required":["topic"]}}],"reference":{"agent":"program.py:clerk"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 3, 1798212424.877794, 2944852263991711429, 'prompt', '{"text":"Work","attachments":[{"media_type":"image/png","base64":"iVBORw=="}]}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 4, 1798212424.8779624, 2944852263991711429, 'request', '{"messages":[[1,1]],"hash":"791affdc8fe692f7"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 5, 1798212424.8786602, 2944852263991711429, 'request_failed', '{"error":"busy","kind":"unavailable","retry_in":0}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 6, 1798212424.878755, 2944852263991711429, 'request', '{"messages":[[1,1]],"hash":"791affdc8fe692f7"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 7, 1798212424.879082, 2944852263991711429, 'request_failed', '{"error":"no key","kind":"refused"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 8, 1798212424.8791127, 2944852263991711429, 'run_failed', '{"error":"no key","kind":"refused"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 9, 1798212424.9135585, 2944852263991711429, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 10, 1798212424.9163387, 2944852263991711429, 'request', '{"messages":[[1,1]],"hash":"791affdc8fe692f7"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 11, 1798212424.9169269, 2944852263991711429, 'reply', '{"calls":[{"name":"pay","arguments":{"amount":1},"id":"call_7b1bfd67043427659a97bc1e"}],"model":"by-step","tokens":{"model":"by-step","input":1324,"output":21,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 12, 1798212424.9171147, 2944852263991711429, 'approval_requested', '{"call_id":"call_7b1bfd67043427659a97bc1e","schema":"19efb0c8f4def9da"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 13, 1798212424.9171968, 2944852263991711429, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 14, 1798212424.9333012, 2944852263991711429, 'decision', '{"call_id":"call_7b1bfd67043427659a97bc1e","verdict":"approve","by":"ana","attempt":0}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 15, 1798212424.9620078, 2944852263991711429, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 16, 1798212424.9629085, 2944852263991711429, 'call_started', '{"call_id":"call_7b1bfd67043427659a97bc1e","name":"pay","effect":"write"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 17, 1798212424.97594, 2944852263991711429, 'call_progress', '{"call_id":"call_7b1bfd67043427659a97bc1e","text":"paying","data":{"amount":1}}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 18, 1798212424.9760027, 2944852263991711429, 'logged', '{"value":{"amount":1},"label":"audit"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 19, 1798212424.9769433, 2944852263991711429, 'call_finished', '{"call_id":"call_7b1bfd67043427659a97bc1e","$blobs":{"text":"fbad6d7d01bf47146e2d3f8140113ed6ba510f18ead26fda7152632213e74e5b"}}', '{fbad6d7d01bf47146e2d3f8140113ed6ba510f18ead26fda7152632213e74e5b}');
INSERT INTO stepwell_journal.events VALUES (1, 20, 1798212424.9772844, 2944852263991711429, 'request', '{"messages":[[1,3]],"hash":"59ea27f4e97d7669"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 21, 1798212424.9793332, 2944852263991711429, 'reply', '{"calls":[{"name":"send","id":"call_7b159a80191a266686a1ab80"}],"model":"by-step","tokens":{"model":"by-step","input":4529,"output":18,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 22, 1798212424.9794822, 2944852263991711429, 'call_started', '{"call_id":"call_7b159a80191a266686a1ab80","name":"send","effect":"write"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 23, 1798212424.9893768, 2944852263991711429, 'call_lost', '{"call_id":"call_7b159a80191a266686a1ab80","cause":"OutcomeUnknown: the line went dead"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 24, 1798212424.989465, 2944852263991711429, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 25, 1798212425.0126195, 2944852263991711429, 'decision', '{"call_id":"call_7b159a80191a266686a1ab80","verdict":"result","text":"Ben","attempt":1}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 26, 1798212425.0454705, 2944852263991711429, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 27, 1798212425.0461006, 2944852263991711429, 'call_finished', '{"call_id":"call_7b159a80191a266686a1ab80","text":"Ben"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 28, 1798212425.0463984, 2944852263991711429, 'request', '{"messages":[[1,5]],"hash":"a6f78ae8c4d38fc9"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 29, 1798212425.046861, 2944852263991711429, 'reply', '{"calls":[{"name":"research","arguments":{"topic":"tea"},"id":"call_79b968ebd9ff082a28b1509f"}],"model":"by-step","tokens":{"model":"by-step","input":4556,"output":23,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 30, 1798212425.046976, 2944852263991711429, 'call_started', '{"call_id":"call_79b968ebd9ff082a28b1509f","name":"research","effect":"read"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 31, 1798212425.0562956, 2944852263991711429, 'subtask_opened', '{"call_id":"call_79b968ebd9ff082a28b1509f","text":"Research tea."}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 32, 1798212425.0565588, 2944852263991711429, 'request', '{"messages":[[7,7]],"hash":"d1f0c4305ad8ae0e"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 33, 1798212425.0570977, 2944852263991711429, 'reply', '{"text":"Found.","reasoning":"Thought.","model":"by-step","tokens":{"model":"by-step","input":127,"output":15,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 34, 1798212425.057213, 2944852263991711429, 'call_finished', '{"call_id":"call_79b968ebd9ff082a28b1509f","text":"Found."}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 35, 1798212425.057842, 2944852263991711429, 'compressed', '{"strategy":"keep_last","kept":[[1,1],[6,6],[9,9]],"compressed":[[2,5]],"metadata":{"messages":2}}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 36, 1798212425.0579064, 2944852263991711429, 'request', '{"messages":[[1,1],[6,6],[9,9]],"hash":"a42d33f3e22a2385"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 37, 1798212425.0583067, 2944852263991711429, 'reply', '{"text":"wrong","reasoning":"Thought.","model":"by-step","tokens":{"model":"by-step","input":1357,"output":14,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 38, 1798212425.0590637, 2944852263991711429, 'checked', '{"grader":"is_right","passed":false}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 39, 1798212425.0590777, 2944852263991711429, 'feedback', '{"text":"That answer was not accepted."}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 40, 1798212425.0592473, 2944852263991711429, 'request', '{"messages":[[1,1],[6,6],[9,9],[11,12]],"hash":"2eeec96157071ff1"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 41, 1798212425.063733, 2944852263991711429, 'reply', '{"text":"right","reasoning":"Thought.","model":"by-step","tokens":{"model":"by-step","input":1387,"output":14,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 42, 1798212425.0721169, 2944852263991711429, 'checked', '{"grader":"is_right","passed":true}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 43, 1798212425.0721455, 2944852263991711429, 'run_finished', '{"output":"right"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 1, 1798212424.8712127, 7295972136784976859, 'run_started', '{"agent":"clerk","conversation":"587ed5f73858be1d","parent":"original","owner":"ana","call_id":"call_e5c41f00356453c372fbbe87","metadata":{"plan":"pro"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 2, 1798212424.8714178, 7295972136784976859, 'configured', '{"model":"by-step","fingerprint":"e07742c5170d218d","tools":[{"name":"pay","description":"","parameters":{"type":"object","properties":{"amount":{"type":"integer"}},"required":["amount"]}},{"name":"send","description":"","parameters":{"type":"object","properties":{}}},{"name":"research","description":"","parameters":{"type":"object","properties":{"topic":{"type":"string"}},"required":["topic"]}}],"reference":{"agent":"program.py:clerk"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 3, 1798212424.8714259, 7295972136784976859, 'prompt', '{"text":"Work","attachments":[{"media_type":"image/png","base64":"iVBORw=="}]}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 4, 1798212424.8715942, 7295972136784976859, 'request', '{"messages":[[1,1]],"hash":"791affdc8fe692f7"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 5, 1798212424.872292, 7295972136784976859, 'request_failed', '{"error":"busy","kind":"unavailable","retry_in":0}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 6, 1798212424.872387, 7295972136784976859, 'request', '{"messages":[[1,1]],"hash":"791affdc8fe692f7"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 7, 1798212424.8727138, 7295972136784976859, 'request_failed', '{"error":"no key","kind":"refused"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 8, 1798212424.8727446, 7295972136784976859, 'run_failed', '{"error":"no key","kind":"refused"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 9, 1798212424.9071903, 7295972136784976859, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 10, 1798212424.9099705, 7295972136784976859, 'request', '{"messages":[[1,1]],"hash":"791affdc8fe692f7"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 11, 1798212424.9105587, 7295972136784976859, 'reply', '{"calls":[{"name":"pay","arguments":{"amount":1},"id":"call_d7dc723c65924af144561102"}],"model":"by-step","tokens":{"model":"by-step","input":1324,"output":21,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 12, 1798212424.9107466, 7295972136784976859, 'approval_requested', '{"call_id":"call_d7dc723c65924af144561102","schema":"19efb0c8f4def9da"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 13, 1798212424.9108286, 7295972136784976859, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 14, 1798212424.926933, 7295972136784976859, 'decision', '{"call_id":"call_d7dc723c65924af144561102","verdict":"approve","by":"ana","attempt":0}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 15, 1798212424.9556396, 7295972136784976859, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 16, 1798212424.9565403, 7295972136784976859, 'call_started', '{"call_id":"call_d7dc723c65924af144561102","name":"pay","effect":"write"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 17, 1798212424.9695718, 7295972136784976859, 'call_progress', '{"call_id":"call_d7dc723c65924af144561102","text":"paying","data":{"amount":1}}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 18, 1798212424.9696345, 7295972136784976859, 'logged', '{"value":{"amount":1},"label":"audit"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 19, 1798212424.970575, 7295972136784976859, 'call_finished', '{"call_id":"call_d7dc723c65924af144561102","$blobs":{"text":"fbad6d7d01bf47146e2d3f8140113ed6ba510f18ead26fda7152632213e74e5b"}}', '{fbad6d7d01bf47146e2d3f8140113ed6ba510f18ead26fda7152632213e74e5b}');
INSERT INTO stepwell_journal.events VALUES (2, 20, 1798212424.9709163, 7295972136784976859, 'request', '{"messages":[[1,3]],"hash":"59ea27f4e97d7669"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 21, 1798212424.972965, 7295972136784976859, 'reply', '{"calls":[{"name":"send","id":"call_2d0d996cc452512bcd1c2204"}],"model":"by-step","tokens":{"model":"by-step","input":4529,"output":18,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 22, 1798212424.973114, 7295972136784976859, 'call_started', '{"call_id":"call_2d0d996cc452512bcd1c2204","name":"send","effect":"write"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 23, 1798212424.9830086, 7295972136784976859, 'call_lost', '{"call_id":"call_2d0d996cc452512bcd1c2204","cause":"OutcomeUnknown: the line went dead"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 24, 1798212424.9830968, 7295972136784976859, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 25, 1798212425.0062513, 7295972136784976859, 'decision', '{"call_id":"call_2d0d996cc452512bcd1c2204","verdict":"result","text":"Ben","attempt":1}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 26, 1798212425.0391023, 7295972136784976859, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 27, 1798212425.0397325, 7295972136784976859, 'call_finished', '{"call_id":"call_2d0d996cc452512bcd1c2204","text":"Ben"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 28, 1798212425.0400302, 7295972136784976859, 'request', '{"messages":[[1,5]],"hash":"a6f78ae8c4d38fc9"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 29, 1798212425.0404928, 7295972136784976859, 'reply', '{"calls":[{"name":"research","arguments":{"topic":"tea"},"id":"call_a137d0a19103290a5cd7daee"}],"model":"by-step","tokens":{"model":"by-step","input":4556,"output":23,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 30, 1798212425.040608, 7295972136784976859, 'call_started', '{"call_id":"call_a137d0a19103290a5cd7daee","name":"research","effect":"read"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 31, 1798212425.0499275, 7295972136784976859, 'subtask_opened', '{"call_id":"call_a137d0a19103290a5cd7daee","text":"Research tea."}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 32, 1798212425.0501907, 7295972136784976859, 'request', '{"messages":[[7,7]],"hash":"d1f0c4305ad8ae0e"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 33, 1798212425.0507295, 7295972136784976859, 'reply', '{"text":"Found.","reasoning":"Thought.","model":"by-step","tokens":{"model":"by-step","input":127,"output":15,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 34, 1798212425.050845, 7295972136784976859, 'call_finished', '{"call_id":"call_a137d0a19103290a5cd7daee","text":"Found."}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 35, 1798212425.0514739, 7295972136784976859, 'compressed', '{"strategy":"keep_last","kept":[[1,1],[6,6],[9,9]],"compressed":[[2,5]],"metadata":{"messages":2}}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 36, 1798212425.0515382, 7295972136784976859, 'request', '{"messages":[[1,1],[6,6],[9,9]],"hash":"a42d33f3e22a2385"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 37, 1798212425.0519385, 7295972136784976859, 'reply', '{"text":"wrong","reasoning":"Thought.","model":"by-step","tokens":{"model":"by-step","input":1357,"output":14,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 38, 1798212425.0526955, 7295972136784976859, 'checked', '{"grader":"is_right","passed":false}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 39, 1798212425.0527096, 7295972136784976859, 'feedback', '{"text":"That answer was not accepted."}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 40, 1798212425.052879, 7295972136784976859, 'request', '{"messages":[[1,1],[6,6],[9,9],[11,12]],"hash":"2eeec96157071ff1"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 41, 1798212425.057365, 7295972136784976859, 'reply', '{"text":"right","reasoning":"Thought.","model":"by-step","tokens":{"model":"by-step","input":1387,"output":14,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 42, 1798212425.0657487, 7295972136784976859, 'checked', '{"grader":"is_right","passed":true}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 43, 1798212425.0657773, 7295972136784976859, 'run_finished', '{"output":"right"}', NULL);
INSERT INTO stepwell_journal.events VALUES (3, 1, 1798212425.2825713, 1781433083718471490, 'run_started', '{"agent":"cashier","conversation":"paused"}', NULL);
INSERT INTO stepwell_journal.events VALUES (3, 2, 1798212425.2827919, 1781433083718471490, 'configured', '{"model":"by-step","fingerprint":"1c04fe74bc4de3c1","tools":[{"name":"pay","description":"","parameters":{"type":"object","properties":{"amount":{"type":"integer"}},"required":["amount"]}}],"reference":{"agent":"program.py:cashier"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (3, 3, 1798212425.2828295, 1781433083718471490, 'prompt', '{"text":"Pay"}', NULL);
INSERT INTO stepwell_journal.events VALUES (3, 4, 1798212425.282981, 1781433083718471490, 'request', '{"messages":[[1,1]],"hash":"a61401e7aa4c4c36"}', NULL);
INSERT INTO stepwell_journal.events VALUES (3, 5, 1798212425.2837713, 1781433083718471490, 'reply', '{"calls":[{"name":"pay","arguments":{"amount":3},"id":"call_02def3bec1cffadb877d2345"}],"model":"by-step","tokens":{"model":"by-step","input":53,"output":21,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (3, 6, 1798212425.2840047, 1781433083718471490, 'approval_requested', '{"call_id":"call_02def3bec1cffadb877d2345","schema":"19efb0c8f4def9da"}', NULL);
INSERT INTO stepwell_journal.events VALUES (3, 7, 1798212425.2840781, 1781433083718471490, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (4, 1, 1798212425.185648, 5733194290204214110, 'run_started', '{"agent":"cashier","conversation":"16ab899793274854","parent":"original","owner":"ana","call_id":"call_31b70b57c49242e1d88dc390","metadata":{"plan":"pro"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (4, 2, 1798212425.1858764, 5733194290204214110, 'configured', '{"model":"by-step","fingerprint":"1c04fe74bc4de3c1","tools":[{"name":"pay","description":"","parameters":{"type":"object","properties":{"amount":{"type":"integer"}},"required":["amount"]}}],"reference":{"agent":"program.py:cashier"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (4, 3, 1798212425.185888, 5733194290204214110, 'prompt', '{"text":"Pay"}', NULL);
INSERT INTO stepwell_journal.events VALUES (4, 4, 1798212425.1860228, 5733194290204214110, 'request', '{"messages":[[1,1]],"hash":"a61401e7aa4c4c36"}', NULL);
INSERT INTO stepwell_journal.events VALUES (4, 5, 1798212425.186846, 5733194290204214110, 'reply', '{"calls":[{"name":"pay","arguments":{"amount":3},"id":"call_36e0790b84d7aaa2046cb0ef"}],"model":"by-step","tokens":{"model":"by-step","input":53,"output":21,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (4, 6, 1798212425.1870086, 5733194290204214110, 'approval_requested', '{"call_id":"call_36e0790b84d7aaa2046cb0ef","schema":"19efb0c8f4def9da"}', NULL);
INSERT INTO stepwell_journal.events VALUES (4, 7, 1798212425.1870642, 5733194290204214110, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (5, 1, 1798212425.1920161, 3232948972210702075, 'run_started', '{"agent":"cashier","conversation":"dcbb02d0398b279e","parent":"648eaeaf3d777179","owner":"ana","call_id":"call_38dbb252641facce4f21e580","metadata":{"plan":"pro"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (5, 2, 1798212425.1922445, 3232948972210702075, 'configured', '{"model":"by-step","fingerprint":"1c04fe74bc4de3c1","tools":[{"name":"pay","description":"","parameters":{"type":"object","properties":{"amount":{"type":"integer"}},"required":["amount"]}}],"reference":{"agent":"program.py:cashier"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (5, 3, 1798212425.1922562, 3232948972210702075, 'prompt', '{"text":"Pay"}', NULL);
INSERT INTO stepwell_journal.events VALUES (5, 4, 1798212425.192391, 3232948972210702075, 'request', '{"messages":[[1,1]],"hash":"a61401e7aa4c4c36"}', NULL);
INSERT INTO stepwell_journal.events VALUES (5, 5, 1798212425.1932142, 3232948972210702075, 'reply', '{"calls":[{"name":"pay","arguments":{"amount":3},"id":"call_298ef60f8e907f6a8908fce2"}],"model":"by-step","tokens":{"model":"by-step","input":53,"output":21,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (5, 6, 1798212425.1933768, 3232948972210702075, 'approval_requested', '{"call_id":"call_298ef60f8e907f6a8908fce2","schema":"19efb0c8f4def9da"}', NULL);
INSERT INTO stepwell_journal.events VALUES (5, 7, 1798212425.1934323, 3232948972210702075, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (5, 8, 1798212425.2064462, 3232948972210702075, 'forked', '{"source":"16ab899793274854"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 1, 1798212424.8203113, 6198199073846425612, 'run_started', '{"agent":"day","conversation":"648eaeaf3d777179","owner":"ana","metadata":{"plan":"pro"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 2, 1798212424.8206959, 6198199073846425612, 'configured', '{"model":"workflow","fingerprint":"a6c61daeb9353e9a","tools":[{"name":"final_result","description":"Give your final answer by calling this tool. It ends the task.","parameters":{"type":"object","properties":{"response":{"type":"array","items":{"type":"string"}}},"required":["response"]}}],"reference":{"agent":"program.py:day"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 3, 1798212424.820709, 6198199073846425612, 'prompt', '{"text":"2"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 4, 1798212424.8207557, 6198199073846425612, 'run_queued', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 5, 1798212424.836663, 6198199073846425612, 'run_cancelled', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 6, 1798212424.8399584, 6198199073846425612, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 7, 1798212424.8426247, 6198199073846425612, 'step', '{"key":"1","call":{"name":"look","arguments":{"name":"ghost"},"id":"call_d27b2b19f50a81c0e49d6877"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 8, 1798212424.8427675, 6198199073846425612, 'call_started', '{"call_id":"call_d27b2b19f50a81c0e49d6877","name":"look","effect":"read"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 9, 1798212424.850011, 6198199073846425612, 'call_finished', '{"call_id":"call_d27b2b19f50a81c0e49d6877","text":"KeyError: ''ghost''","outcome":"error","raised":{"classes":["builtins:KeyError","builtins:LookupError","builtins:Exception"],"message":"''ghost''","args":["ghost"],"attributes":{}}}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 10, 1798212424.859957, 6198199073846425612, 'step', '{"key":"2","call":{"name":"workflow.sleep","arguments":{"seconds":0},"id":"call_ee370022adb48ac41cf7851b"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 11, 1798212424.8600357, 6198199073846425612, 'step', '{"key":"3","call":{"name":"workflow.sleep","arguments":{"seconds":9999},"id":"call_ecaff2b629ee66529fd03a13"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 12, 1798212424.8601966, 6198199073846425612, 'call_finished', '{"call_id":"call_ee370022adb48ac41cf7851b","text":"null","is_json":true}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 13, 1798212424.86111, 6198199073846425612, 'step_dropped', '{"key":"3"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 14, 1798212424.8613062, 6198199073846425612, 'call_finished', '{"call_id":"call_ecaff2b629ee66529fd03a13","text":"The workflow went on without it.","outcome":"skipped"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 15, 1798212424.8667712, 6198199073846425612, 'timer_fired', '{"key":"3.1"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 16, 1798212424.8673964, 6198199073846425612, 'step', '{"key":"4","call":{"name":"clerk","arguments":{"prompt":"Work","files":[""]},"id":"call_aa308c3af17fbfea2a255a66"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 17, 1798212424.8675256, 6198199073846425612, 'call_started', '{"call_id":"call_aa308c3af17fbfea2a255a66","name":"clerk","effect":"idempotent"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 18, 1798212424.8854682, 6198199073846425612, 'child_stopped', '{"call_id":"call_aa308c3af17fbfea2a255a66","child":"159ec79bb79ed84b","status":"failed","error":"no key","kind":"refused"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 19, 1798212424.8858888, 6198199073846425612, 'run_failed', '{"error":"clerk (run 587ed5f73858be1d): no key","kind":"refused"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 20, 1798212424.8944268, 6198199073846425612, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 21, 1798212424.8986268, 6198199073846425612, 'call_started', '{"call_id":"call_aa308c3af17fbfea2a255a66","name":"clerk","effect":"idempotent"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 22, 1798212424.9177635, 6198199073846425612, 'child_stopped', '{"call_id":"call_aa308c3af17fbfea2a255a66","child":"159ec79bb79ed84b","status":"paused","spent":[{"model":"by-step","input":1324,"output":21,"estimated":true}],"pending":[{"id":"call_7b1bfd67043427659a97bc1e","name":"pay","arguments":{"amount":1},"reason":"approval"}]}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 23, 1798212424.9183853, 6198199073846425612, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 24, 1798212424.9297798, 6198199073846425612, 'run_paused', '{"wake_at":1798212424.9234023}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 25, 1798212424.94184, 6198199073846425612, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 26, 1798212424.9502976, 6198199073846425612, 'call_started', '{"call_id":"call_aa308c3af17fbfea2a255a66","name":"clerk","effect":"idempotent"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 27, 1798212424.9901547, 6198199073846425612, 'child_stopped', '{"call_id":"call_aa308c3af17fbfea2a255a66","child":"159ec79bb79ed84b","status":"paused","spent":[{"model":"by-step","input":4529,"output":18,"estimated":true}],"pending":[{"id":"call_7b159a80191a266686a1ab80","name":"send","arguments":{},"reason":"unknown","detail":"OutcomeUnknown: the line went dead","attempt":1}]}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 28, 1798212424.990709, 6198199073846425612, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 29, 1798212425.0057626, 6198199073846425612, 'run_paused', '{"wake_at":1798212424.999388}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 30, 1798212425.023213, 6198199073846425612, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 31, 1798212425.0313168, 6198199073846425612, 'call_started', '{"call_id":"call_aa308c3af17fbfea2a255a66","name":"clerk","effect":"idempotent"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 32, 1798212425.072802, 6198199073846425612, 'child_stopped', '{"call_id":"call_aa308c3af17fbfea2a255a66","child":"159ec79bb79ed84b","status":"finished","spent":[{"model":"by-step","input":4556,"output":23,"estimated":true},{"model":"by-step","input":127,"output":15,"estimated":true},{"model":"by-step","input":1357,"output":14,"estimated":true},{"model":"by-step","input":1387,"output":14,"estimated":true}]}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 33, 1798212425.0728476, 6198199073846425612, 'call_finished', '{"call_id":"call_aa308c3af17fbfea2a255a66","text":"right"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 34, 1798212425.0855803, 6198199073846425612, 'step', '{"key":"5","call":{"name":"pay","arguments":{"amount":2},"id":"call_337c5d0b160f19267b670265"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 35, 1798212425.0857635, 6198199073846425612, 'approval_requested', '{"call_id":"call_337c5d0b160f19267b670265","schema":"19efb0c8f4def9da"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 36, 1798212425.0865276, 6198199073846425612, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 37, 1798212425.0905054, 6198199073846425612, 'decision', '{"call_id":"call_337c5d0b160f19267b670265","verdict":"approve","by":"ana","attempt":0}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 38, 1798212425.1093965, 6198199073846425612, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 39, 1798212425.1233356, 6198199073846425612, 'call_started', '{"call_id":"call_337c5d0b160f19267b670265","name":"pay","effect":"write"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 40, 1798212425.1366913, 6198199073846425612, 'call_progress', '{"call_id":"call_337c5d0b160f19267b670265","text":"paying","data":{"amount":2}}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 41, 1798212425.136748, 6198199073846425612, 'logged', '{"value":{"amount":2},"label":"audit"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 42, 1798212425.1399522, 6198199073846425612, 'call_finished', '{"call_id":"call_337c5d0b160f19267b670265","is_json":true,"$blobs":{"text":"f7994a7065807c963bf1fd21174b71578881d4e6459094a4ab181c78c50a6fc7"}}', '{f7994a7065807c963bf1fd21174b71578881d4e6459094a4ab181c78c50a6fc7}');
INSERT INTO stepwell_journal.events VALUES (6, 43, 1798212425.1413467, 6198199073846425612, 'step', '{"key":"6","call":{"name":"workflow.ask","arguments":{"question":"Who?"},"id":"call_ae824437308d7a3d831d8836"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 44, 1798212425.1414413, 6198199073846425612, 'input_requested', '{"call_id":"call_ae824437308d7a3d831d8836"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 45, 1798212425.1419976, 6198199073846425612, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 46, 1798212425.1537175, 6198199073846425612, 'decision', '{"call_id":"call_ae824437308d7a3d831d8836","verdict":"result","text":"Ben","attempt":0,"screened":true}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 47, 1798212425.1615112, 6198199073846425612, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 48, 1798212425.1782415, 6198199073846425612, 'call_finished', '{"call_id":"call_ae824437308d7a3d831d8836","text":"Ben"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 49, 1798212425.1788318, 6198199073846425612, 'step', '{"key":"7","call":{"name":"cashier","arguments":{"prompt":"Pay"},"id":"call_38dbb252641facce4f21e580"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 50, 1798212425.1789145, 6198199073846425612, 'call_started', '{"call_id":"call_38dbb252641facce4f21e580","name":"cashier","effect":"idempotent"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 51, 1798212425.1939888, 6198199073846425612, 'child_stopped', '{"call_id":"call_38dbb252641facce4f21e580","child":"dcbb02d0398b279e","status":"paused","spent":[{"model":"by-step","input":53,"output":21,"estimated":true}],"pending":[{"id":"call_298ef60f8e907f6a8908fce2","name":"pay","arguments":{"amount":3},"reason":"approval"}]}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 52, 1798212425.1945097, 6198199073846425612, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 53, 1798212425.2052913, 6198199073846425612, 'forked', '{"source":"original"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 54, 1798212425.2258546, 6198199073846425612, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 55, 1798212425.2435563, 6198199073846425612, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 1, 1798212424.8139431, 3234439543097291039, 'run_started', '{"agent":"day","conversation":"original","owner":"ana","metadata":{"plan":"pro"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 2, 1798212424.8143277, 3234439543097291039, 'configured', '{"model":"workflow","fingerprint":"a6c61daeb9353e9a","tools":[{"name":"final_result","description":"Give your final answer by calling this tool. It ends the task.","parameters":{"type":"object","properties":{"response":{"type":"array","items":{"type":"string"}}},"required":["response"]}}],"reference":{"agent":"program.py:day"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 3, 1798212424.8143408, 3234439543097291039, 'prompt', '{"text":"2"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 4, 1798212424.8143876, 3234439543097291039, 'run_queued', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 5, 1798212424.8302948, 3234439543097291039, 'run_cancelled', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 6, 1798212424.8335903, 3234439543097291039, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 7, 1798212424.8362565, 3234439543097291039, 'step', '{"key":"1","call":{"name":"look","arguments":{"name":"ghost"},"id":"call_be43e4ebd9c42b1effb30f72"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 8, 1798212424.8363993, 3234439543097291039, 'call_started', '{"call_id":"call_be43e4ebd9c42b1effb30f72","name":"look","effect":"read"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 9, 1798212424.843643, 3234439543097291039, 'call_finished', '{"call_id":"call_be43e4ebd9c42b1effb30f72","text":"KeyError: ''ghost''","outcome":"error","raised":{"classes":["builtins:KeyError","builtins:LookupError","builtins:Exception"],"message":"''ghost''","args":["ghost"],"attributes":{}}}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 10, 1798212424.8535888, 3234439543097291039, 'step', '{"key":"2","call":{"name":"workflow.sleep","arguments":{"seconds":0},"id":"call_8bcfae0a280220d70ebce55c"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 11, 1798212424.8536675, 3234439543097291039, 'step', '{"key":"3","call":{"name":"workflow.sleep","arguments":{"seconds":9999},"id":"call_e9721e1fe811833c8d0de910"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 12, 1798212424.8538284, 3234439543097291039, 'call_finished', '{"call_id":"call_8bcfae0a280220d70ebce55c","text":"null","is_json":true}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 13, 1798212424.8547418, 3234439543097291039, 'step_dropped', '{"key":"3"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 14, 1798212424.854938, 3234439543097291039, 'call_finished', '{"call_id":"call_e9721e1fe811833c8d0de910","text":"The workflow went on without it.","outcome":"skipped"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 15, 1798212424.860403, 3234439543097291039, 'timer_fired', '{"key":"3.1"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 16, 1798212424.8610282, 3234439543097291039, 'step', '{"key":"4","call":{"name":"clerk","arguments":{"prompt":"Work","files":[""]},"id":"call_e5c41f00356453c372fbbe87"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 17, 1798212424.8611574, 3234439543097291039, 'call_started', '{"call_id":"call_e5c41f00356453c372fbbe87","name":"clerk","effect":"idempotent"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 18, 1798212424.8791, 3234439543097291039, 'child_stopped', '{"call_id":"call_e5c41f00356453c372fbbe87","child":"587ed5f73858be1d","status":"failed","error":"no key","kind":"refused"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 19, 1798212424.8795207, 3234439543097291039, 'run_failed', '{"error":"clerk (run 587ed5f73858be1d): no key","kind":"refused"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 20, 1798212424.8880587, 3234439543097291039, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 21, 1798212424.8922586, 3234439543097291039, 'call_started', '{"call_id":"call_e5c41f00356453c372fbbe87","name":"clerk","effect":"idempotent"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 22, 1798212424.9113953, 3234439543097291039, 'child_stopped', '{"call_id":"call_e5c41f00356453c372fbbe87","child":"587ed5f73858be1d","status":"paused","spent":[{"model":"by-step","input":1324,"output":21,"estimated":true}],"pending":[{"id":"call_d7dc723c65924af144561102","name":"pay","arguments":{"amount":1},"reason":"approval"}]}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 23, 1798212424.912017, 3234439543097291039, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 24, 1798212424.9234116, 3234439543097291039, 'run_paused', '{"wake_at":1798212424.9234023}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 25, 1798212424.9354718, 3234439543097291039, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 26, 1798212424.9439294, 3234439543097291039, 'call_started', '{"call_id":"call_e5c41f00356453c372fbbe87","name":"clerk","effect":"idempotent"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 27, 1798212424.9837866, 3234439543097291039, 'child_stopped', '{"call_id":"call_e5c41f00356453c372fbbe87","child":"587ed5f73858be1d","status":"paused","spent":[{"model":"by-step","input":4529,"output":18,"estimated":true}],"pending":[{"id":"call_2d0d996cc452512bcd1c2204","name":"send","arguments":{},"reason":"unknown","detail":"OutcomeUnknown: the line went dead","attempt":1}]}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 28, 1798212424.984341, 3234439543097291039, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 29, 1798212424.9993944, 3234439543097291039, 'run_paused', '{"wake_at":1798212424.999388}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 30, 1798212425.0168447, 3234439543097291039, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 31, 1798212425.0249486, 3234439543097291039, 'call_started', '{"call_id":"call_e5c41f00356453c372fbbe87","name":"clerk","effect":"idempotent"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 32, 1798212425.066434, 3234439543097291039, 'child_stopped', '{"call_id":"call_e5c41f00356453c372fbbe87","child":"587ed5f73858be1d","status":"finished","spent":[{"model":"by-step","input":4556,"output":23,"estimated":true},{"model":"by-step","input":127,"output":15,"estimated":true},{"model":"by-step","input":1357,"output":14,"estimated":true},{"model":"by-step","input":1387,"output":14,"estimated":true}]}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 33, 1798212425.0664794, 3234439543097291039, 'call_finished', '{"call_id":"call_e5c41f00356453c372fbbe87","text":"right"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 34, 1798212425.0792122, 3234439543097291039, 'step', '{"key":"5","call":{"name":"pay","arguments":{"amount":2},"id":"call_b831bcdddf5baffbf5169e56"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 35, 1798212425.0793953, 3234439543097291039, 'approval_requested', '{"call_id":"call_b831bcdddf5baffbf5169e56","schema":"19efb0c8f4def9da"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 36, 1798212425.0801594, 3234439543097291039, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 37, 1798212425.0841372, 3234439543097291039, 'decision', '{"call_id":"call_b831bcdddf5baffbf5169e56","verdict":"approve","by":"ana","attempt":0}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 38, 1798212425.1030283, 3234439543097291039, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 39, 1798212425.1169674, 3234439543097291039, 'call_started', '{"call_id":"call_b831bcdddf5baffbf5169e56","name":"pay","effect":"write"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 40, 1798212425.1303232, 3234439543097291039, 'call_progress', '{"call_id":"call_b831bcdddf5baffbf5169e56","text":"paying","data":{"amount":2}}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 41, 1798212425.13038, 3234439543097291039, 'logged', '{"value":{"amount":2},"label":"audit"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 42, 1798212425.133584, 3234439543097291039, 'call_finished', '{"call_id":"call_b831bcdddf5baffbf5169e56","is_json":true,"$blobs":{"text":"f7994a7065807c963bf1fd21174b71578881d4e6459094a4ab181c78c50a6fc7"}}', '{f7994a7065807c963bf1fd21174b71578881d4e6459094a4ab181c78c50a6fc7}');
INSERT INTO stepwell_journal.events VALUES (7, 43, 1798212425.1349785, 3234439543097291039, 'step', '{"key":"6","call":{"name":"workflow.ask","arguments":{"question":"Who?"},"id":"call_2cfc5d9871334a34113a73e7"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 44, 1798212425.1350732, 3234439543097291039, 'input_requested', '{"call_id":"call_2cfc5d9871334a34113a73e7"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 45, 1798212425.1356294, 3234439543097291039, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 46, 1798212425.1473494, 3234439543097291039, 'decision', '{"call_id":"call_2cfc5d9871334a34113a73e7","verdict":"result","text":"Ben","attempt":0,"screened":true}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 47, 1798212425.155143, 3234439543097291039, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 48, 1798212425.1718733, 3234439543097291039, 'call_finished', '{"call_id":"call_2cfc5d9871334a34113a73e7","text":"Ben"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 49, 1798212425.1724637, 3234439543097291039, 'step', '{"key":"7","call":{"name":"cashier","arguments":{"prompt":"Pay"},"id":"call_31b70b57c49242e1d88dc390"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 50, 1798212425.1725464, 3234439543097291039, 'call_started', '{"call_id":"call_31b70b57c49242e1d88dc390","name":"cashier","effect":"idempotent"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 51, 1798212425.1876206, 3234439543097291039, 'child_stopped', '{"call_id":"call_31b70b57c49242e1d88dc390","child":"16ab899793274854","status":"paused","spent":[{"model":"by-step","input":53,"output":21,"estimated":true}],"pending":[{"id":"call_36e0790b84d7aaa2046cb0ef","name":"pay","arguments":{"amount":3},"reason":"approval"}]}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 52, 1798212425.1881416, 3234439543097291039, 'run_paused', '{}', NULL);


--
-- Data for Name: holds; Type: TABLE DATA; Schema: stepwell_journal; Owner: -
--



--
-- Data for Name: runs; Type: TABLE DATA; Schema: stepwell_journal; Owner: -
--

INSERT INTO stepwell_journal.runs OVERRIDING SYSTEM VALUE VALUES (1, '159ec79bb79ed84b', 'finished', 'clerk', 'by-step', '648eaeaf3d777179', 'ana', '159ec79bb79ed84b', 'Work', 1798212424.877581, 1798212425.0721455, NULL, 43, 6, 13280, 105, false);
INSERT INTO stepwell_journal.runs OVERRIDING SYSTEM VALUE VALUES (2, '587ed5f73858be1d', 'finished', 'clerk', 'by-step', 'original', 'ana', '587ed5f73858be1d', 'Work', 1798212424.8712127, 1798212425.0657773, NULL, 43, 6, 13280, 105, false);
INSERT INTO stepwell_journal.runs OVERRIDING SYSTEM VALUE VALUES (3, 'paused', 'paused', 'cashier', 'by-step', '', '', 'paused', 'Pay', 1798212425.2825713, 1798212425.2840781, NULL, 7, 1, 53, 21, false);
INSERT INTO stepwell_journal.runs OVERRIDING SYSTEM VALUE VALUES (4, '16ab899793274854', 'paused', 'cashier', 'by-step', 'original', 'ana', '16ab899793274854', 'Pay', 1798212425.185648, 1798212425.1870642, NULL, 7, 1, 53, 21, false);
INSERT INTO stepwell_journal.runs OVERRIDING SYSTEM VALUE VALUES (5, 'dcbb02d0398b279e', 'paused', 'cashier', 'by-step', '648eaeaf3d777179', 'ana', 'dcbb02d0398b279e', 'Pay', 1798212425.1920161, 1798212425.2064462, NULL, 8, 1, 53, 21, false);
INSERT INTO stepwell_journal.runs OVERRIDING SYSTEM VALUE VALUES (6, '648eaeaf3d777179', 'paused', 'day', 'workflow', '', 'ana', '648eaeaf3d777179', '2', 1798212424.8203113, 1798212425.2435563, NULL, 55, 7, 13333, 126, false);
INSERT INTO stepwell_journal.runs OVERRIDING SYSTEM VALUE VALUES (7, 'original', 'paused', 'day', 'workflow', '', 'ana', 'original', '2', 1798212424.8139431, 1798212425.1881416, NULL, 52, 7, 13333, 126, false);


--
-- Name: task_events_seq_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.task_events_seq_seq', 1, false);


--
-- Name: runs_key_seq; Type: SEQUENCE SET; Schema: stepwell_journal; Owner: -
--

SELECT pg_catalog.setval('stepwell_journal.runs_key_seq', 7, true);


--
-- Name: push_notification_configs push_notification_configs_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.push_notification_configs
    ADD CONSTRAINT push_notification_configs_pkey PRIMARY KEY (task_id, config_id);


--
-- Name: task_events task_events_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.task_events
    ADD CONSTRAINT task_events_pkey PRIMARY KEY (seq);


--
-- Name: task_versions task_versions_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.task_versions
    ADD CONSTRAINT task_versions_pkey PRIMARY KEY (task_id);


--
-- Name: tasks tasks_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.tasks
    ADD CONSTRAINT tasks_pkey PRIMARY KEY (id);


--
-- Name: alembic_version alembic_version_pkc; Type: CONSTRAINT; Schema: stepwell_journal; Owner: -
--

ALTER TABLE ONLY stepwell_journal.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);


--
-- Name: blob_uses blob_uses_pkey; Type: CONSTRAINT; Schema: stepwell_journal; Owner: -
--

ALTER TABLE ONLY stepwell_journal.blob_uses
    ADD CONSTRAINT blob_uses_pkey PRIMARY KEY (run, hash);


--
-- Name: blobs blobs_pkey; Type: CONSTRAINT; Schema: stepwell_journal; Owner: -
--

ALTER TABLE ONLY stepwell_journal.blobs
    ADD CONSTRAINT blobs_pkey PRIMARY KEY (hash);


--
-- Name: boots boots_pkey; Type: CONSTRAINT; Schema: stepwell_journal; Owner: -
--

ALTER TABLE ONLY stepwell_journal.boots
    ADD CONSTRAINT boots_pkey PRIMARY KEY (started);


--
-- Name: events events_pkey; Type: CONSTRAINT; Schema: stepwell_journal; Owner: -
--

ALTER TABLE ONLY stepwell_journal.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (run, seq);


--
-- Name: holds holds_pkey; Type: CONSTRAINT; Schema: stepwell_journal; Owner: -
--

ALTER TABLE ONLY stepwell_journal.holds
    ADD CONSTRAINT holds_pkey PRIMARY KEY (name);


--
-- Name: runs runs_id_key; Type: CONSTRAINT; Schema: stepwell_journal; Owner: -
--

ALTER TABLE ONLY stepwell_journal.runs
    ADD CONSTRAINT runs_id_key UNIQUE (id);


--
-- Name: runs runs_pkey; Type: CONSTRAINT; Schema: stepwell_journal; Owner: -
--

ALTER TABLE ONLY stepwell_journal.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (key);


--
-- Name: idx_tasks_owner_last_updated; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX idx_tasks_owner_last_updated ON public.tasks USING btree (owner, last_updated);


--
-- Name: ix_push_notification_configs_owner; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_push_notification_configs_owner ON public.push_notification_configs USING btree (owner);


--
-- Name: ix_task_events_task_id; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_task_events_task_id ON public.task_events USING btree (task_id);


--
-- Name: ix_tasks_id; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_tasks_id ON public.tasks USING btree (id);


--
-- Name: blob_uses_by_hash; Type: INDEX; Schema: stepwell_journal; Owner: -
--

CREATE INDEX blob_uses_by_hash ON stepwell_journal.blob_uses USING btree (hash);


--
-- Name: runs_by_conversation; Type: INDEX; Schema: stepwell_journal; Owner: -
--

CREATE INDEX runs_by_conversation ON stepwell_journal.runs USING btree ("left"(conversation, 200));


--
-- Name: runs_by_owner; Type: INDEX; Schema: stepwell_journal; Owner: -
--

CREATE INDEX runs_by_owner ON stepwell_journal.runs USING btree ("left"(owner, 200), updated);


--
-- Name: runs_by_parent; Type: INDEX; Schema: stepwell_journal; Owner: -
--

CREATE INDEX runs_by_parent ON stepwell_journal.runs USING btree (parent, updated);


--
-- Name: runs_by_status; Type: INDEX; Schema: stepwell_journal; Owner: -
--

CREATE INDEX runs_by_status ON stepwell_journal.runs USING btree (status) WHERE (status <> 'finished'::text);


--
-- Name: runs_by_time; Type: INDEX; Schema: stepwell_journal; Owner: -
--

CREATE INDEX runs_by_time ON stepwell_journal.runs USING btree (updated);


--
-- Name: runs_by_wake; Type: INDEX; Schema: stepwell_journal; Owner: -
--

CREATE INDEX runs_by_wake ON stepwell_journal.runs USING btree (wake_at) WHERE (wake_at IS NOT NULL);


--
-- PostgreSQL database dump complete
--



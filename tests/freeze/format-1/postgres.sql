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

INSERT INTO stepwell_journal.boots VALUES ('2026-12-25 19:02:25.722047+00', '2026-12-25 19:02:26.908672+00');


--
-- Data for Name: events; Type: TABLE DATA; Schema: stepwell_journal; Owner: -
--

INSERT INTO stepwell_journal.events VALUES (1, 1, 1798225345.787273, 2866162781252847206, 'run_started', '{"agent":"clerk","conversation":"7b1dc9f21202b307","parent":"original","owner":"ana","call_id":"call_c2a77ca09758ffc950c19244","metadata":{"plan":"pro"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 2, 1798225345.78736, 2866162781252847206, 'configured', '{"model":"by-step","fingerprint":"e07742c5170d218d","tools":[{"name":"pay","description":"","parameters":{"type":"object","properties":{"amount":{"type":"integer"}},"required":["amount"]}},{"name":"send","description":"","parameters":{"type":"object","properties":{}}},{"name":"research","description":"","parameters":{"type":"object","properties":{"topic":{"type":"string"}},"required":["topic"]}}],"reference":{"agent":"program.py:clerk"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 3, 1798225345.7873633, 2866162781252847206, 'prompt', '{"text":"Work","attachments":[{"media_type":"image/png","base64":"iVBORw=="}]}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 4, 1798225345.787466, 2866162781252847206, 'request', '{"messages":[[1,1]],"hash":"791affdc8fe692f7"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 5, 1798225345.787798, 2866162781252847206, 'request_failed', '{"error":"busy","kind":"unavailable","retry_in":0}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 6, 1798225345.7878387, 2866162781252847206, 'request', '{"messages":[[1,1]],"hash":"791affdc8fe692f7"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 7, 1798225345.7879915, 2866162781252847206, 'request_failed', '{"error":"no key","kind":"refused"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 8, 1798225345.7880135, 2866162781252847206, 'run_failed', '{"error":"no key","kind":"refused"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 9, 1798225345.792049, 2866162781252847206, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 10, 1798225345.7923336, 2866162781252847206, 'request', '{"messages":[[1,1]],"hash":"791affdc8fe692f7"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 11, 1798225345.7925553, 2866162781252847206, 'reply', '{"calls":[{"name":"pay","arguments":{"amount":1},"id":"call_800e17ee3884a82773f97067"}],"model":"by-step","tokens":{"model":"by-step","input":1324,"output":21,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 12, 1798225345.7926655, 2866162781252847206, 'approval_requested', '{"call_id":"call_800e17ee3884a82773f97067","schema":"19efb0c8f4def9da"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 13, 1798225345.7926917, 2866162781252847206, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 14, 1798225345.7946496, 2866162781252847206, 'decision', '{"call_id":"call_800e17ee3884a82773f97067","verdict":"approve","by":"ana","attempt":0}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 15, 1798225345.7987578, 2866162781252847206, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 16, 1798225345.7990403, 2866162781252847206, 'call_started', '{"call_id":"call_800e17ee3884a82773f97067","name":"pay","effect":"write"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 17, 1798225345.8000472, 2866162781252847206, 'call_progress', '{"call_id":"call_800e17ee3884a82773f97067","text":"paying","data":{"amount":1}}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 18, 1798225345.8005567, 2866162781252847206, 'logged', '{"value":{"amount":1},"label":"audit"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 19, 1798225345.8010435, 2866162781252847206, 'call_finished', '{"call_id":"call_800e17ee3884a82773f97067","$blobs":{"text":"fbad6d7d01bf47146e2d3f8140113ed6ba510f18ead26fda7152632213e74e5b"}}', '{fbad6d7d01bf47146e2d3f8140113ed6ba510f18ead26fda7152632213e74e5b}');
INSERT INTO stepwell_journal.events VALUES (1, 20, 1798225345.8012357, 2866162781252847206, 'request', '{"messages":[[1,3]],"hash":"59ea27f4e97d7669"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 21, 1798225345.801827, 2866162781252847206, 'reply', '{"calls":[{"name":"send","id":"call_dcbb2de9a5f7f43561a7d9ba"}],"model":"by-step","tokens":{"model":"by-step","input":4529,"output":18,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 22, 1798225345.8018837, 2866162781252847206, 'call_started', '{"call_id":"call_dcbb2de9a5f7f43561a7d9ba","name":"send","effect":"write"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 23, 1798225345.8030891, 2866162781252847206, 'call_lost', '{"call_id":"call_dcbb2de9a5f7f43561a7d9ba","cause":"OutcomeUnknown: the line went dead"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 24, 1798225345.8031213, 2866162781252847206, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 25, 1798225345.8053386, 2866162781252847206, 'decision', '{"call_id":"call_dcbb2de9a5f7f43561a7d9ba","verdict":"result","text":"Ben","attempt":1}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 26, 1798225345.809378, 2866162781252847206, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 27, 1798225345.8096654, 2866162781252847206, 'call_finished', '{"call_id":"call_dcbb2de9a5f7f43561a7d9ba","text":"Ben"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 28, 1798225345.809802, 2866162781252847206, 'request', '{"messages":[[1,5]],"hash":"a6f78ae8c4d38fc9"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 29, 1798225345.8099916, 2866162781252847206, 'reply', '{"calls":[{"name":"research","arguments":{"topic":"tea"},"id":"call_2e80e5448872eae45a77e568"}],"model":"by-step","tokens":{"model":"by-step","input":4556,"output":23,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 30, 1798225345.8100455, 2866162781252847206, 'call_started', '{"call_id":"call_2e80e5448872eae45a77e568","name":"research","effect":"read"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 31, 1798225345.810554, 2866162781252847206, 'subtask_opened', '{"call_id":"call_2e80e5448872eae45a77e568","text":"Research tea."}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 32, 1798225345.8106132, 2866162781252847206, 'request', '{"messages":[[7,7]],"hash":"d1f0c4305ad8ae0e"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 33, 1798225345.8108068, 2866162781252847206, 'reply', '{"text":"Found.","reasoning":"Thought.","model":"by-step","tokens":{"model":"by-step","input":127,"output":15,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 34, 1798225345.8108406, 2866162781252847206, 'call_finished', '{"call_id":"call_2e80e5448872eae45a77e568","text":"Found."}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 35, 1798225345.8111246, 2866162781252847206, 'compressed', '{"strategy":"keep_last","kept":[[1,1],[6,6],[9,9]],"compressed":[[2,5]],"metadata":{"messages":2}}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 36, 1798225345.811157, 2866162781252847206, 'request', '{"messages":[[1,1],[6,6],[9,9]],"hash":"a42d33f3e22a2385"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 37, 1798225345.8114882, 2866162781252847206, 'reply', '{"text":"wrong","reasoning":"Thought.","model":"by-step","tokens":{"model":"by-step","input":1357,"output":14,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 38, 1798225345.811906, 2866162781252847206, 'checked', '{"grader":"is_right","passed":false}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 39, 1798225345.8119152, 2866162781252847206, 'feedback', '{"text":"That answer was not accepted."}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 40, 1798225345.8119776, 2866162781252847206, 'request', '{"messages":[[1,1],[6,6],[9,9],[11,12]],"hash":"2eeec96157071ff1"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 41, 1798225345.8121922, 2866162781252847206, 'reply', '{"text":"right","reasoning":"Thought.","model":"by-step","tokens":{"model":"by-step","input":1387,"output":14,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 42, 1798225345.8125653, 2866162781252847206, 'checked', '{"grader":"is_right","passed":true}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 43, 1798225345.8125749, 2866162781252847206, 'run_finished', '{"output":"right"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 1, 1798225345.788294, 2192675103381868217, 'run_started', '{"agent":"clerk","conversation":"bf55598604b8d0a7","parent":"ed4a0b5aedc95cdd","owner":"ana","call_id":"call_6c59c7aee24ce1e79d597a3b","metadata":{"plan":"pro"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 2, 1798225345.788381, 2192675103381868217, 'configured', '{"model":"by-step","fingerprint":"e07742c5170d218d","tools":[{"name":"pay","description":"","parameters":{"type":"object","properties":{"amount":{"type":"integer"}},"required":["amount"]}},{"name":"send","description":"","parameters":{"type":"object","properties":{}}},{"name":"research","description":"","parameters":{"type":"object","properties":{"topic":{"type":"string"}},"required":["topic"]}}],"reference":{"agent":"program.py:clerk"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 3, 1798225345.7883844, 2192675103381868217, 'prompt', '{"text":"Work","attachments":[{"media_type":"image/png","base64":"iVBORw=="}]}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 4, 1798225345.7884872, 2192675103381868217, 'request', '{"messages":[[1,1]],"hash":"791affdc8fe692f7"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 5, 1798225345.788819, 2192675103381868217, 'request_failed', '{"error":"busy","kind":"unavailable","retry_in":0}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 6, 1798225345.7888598, 2192675103381868217, 'request', '{"messages":[[1,1]],"hash":"791affdc8fe692f7"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 7, 1798225345.7890127, 2192675103381868217, 'request_failed', '{"error":"no key","kind":"refused"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 8, 1798225345.7890346, 2192675103381868217, 'run_failed', '{"error":"no key","kind":"refused"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 9, 1798225345.79307, 2192675103381868217, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 10, 1798225345.7933547, 2192675103381868217, 'request', '{"messages":[[1,1]],"hash":"791affdc8fe692f7"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 11, 1798225345.7935765, 2192675103381868217, 'reply', '{"calls":[{"name":"pay","arguments":{"amount":1},"id":"call_080b8305b7ee6c20c6ef5d54"}],"model":"by-step","tokens":{"model":"by-step","input":1324,"output":21,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 12, 1798225345.7936866, 2192675103381868217, 'approval_requested', '{"call_id":"call_080b8305b7ee6c20c6ef5d54","schema":"19efb0c8f4def9da"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 13, 1798225345.7937129, 2192675103381868217, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 14, 1798225345.7956707, 2192675103381868217, 'decision', '{"call_id":"call_080b8305b7ee6c20c6ef5d54","verdict":"approve","by":"ana","attempt":0}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 15, 1798225345.799779, 2192675103381868217, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 16, 1798225345.8000615, 2192675103381868217, 'call_started', '{"call_id":"call_080b8305b7ee6c20c6ef5d54","name":"pay","effect":"write"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 17, 1798225345.8010683, 2192675103381868217, 'call_progress', '{"call_id":"call_080b8305b7ee6c20c6ef5d54","text":"paying","data":{"amount":1}}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 18, 1798225345.8015778, 2192675103381868217, 'logged', '{"value":{"amount":1},"label":"audit"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 19, 1798225345.8020647, 2192675103381868217, 'call_finished', '{"call_id":"call_080b8305b7ee6c20c6ef5d54","$blobs":{"text":"fbad6d7d01bf47146e2d3f8140113ed6ba510f18ead26fda7152632213e74e5b"}}', '{fbad6d7d01bf47146e2d3f8140113ed6ba510f18ead26fda7152632213e74e5b}');
INSERT INTO stepwell_journal.events VALUES (2, 20, 1798225345.8022568, 2192675103381868217, 'request', '{"messages":[[1,3]],"hash":"59ea27f4e97d7669"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 21, 1798225345.802848, 2192675103381868217, 'reply', '{"calls":[{"name":"send","id":"call_56307af4fb0b83da0a272fc6"}],"model":"by-step","tokens":{"model":"by-step","input":4529,"output":18,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 22, 1798225345.8029048, 2192675103381868217, 'call_started', '{"call_id":"call_56307af4fb0b83da0a272fc6","name":"send","effect":"write"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 23, 1798225345.8041103, 2192675103381868217, 'call_lost', '{"call_id":"call_56307af4fb0b83da0a272fc6","cause":"OutcomeUnknown: the line went dead"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 24, 1798225345.8041425, 2192675103381868217, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 25, 1798225345.8063598, 2192675103381868217, 'decision', '{"call_id":"call_56307af4fb0b83da0a272fc6","verdict":"result","text":"Ben","attempt":1}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 26, 1798225345.810399, 2192675103381868217, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 27, 1798225345.8106866, 2192675103381868217, 'call_finished', '{"call_id":"call_56307af4fb0b83da0a272fc6","text":"Ben"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 28, 1798225345.8108232, 2192675103381868217, 'request', '{"messages":[[1,5]],"hash":"a6f78ae8c4d38fc9"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 29, 1798225345.8110127, 2192675103381868217, 'reply', '{"calls":[{"name":"research","arguments":{"topic":"tea"},"id":"call_dea2e262747b5848114702d8"}],"model":"by-step","tokens":{"model":"by-step","input":4556,"output":23,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 30, 1798225345.8110666, 2192675103381868217, 'call_started', '{"call_id":"call_dea2e262747b5848114702d8","name":"research","effect":"read"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 31, 1798225345.8115752, 2192675103381868217, 'subtask_opened', '{"call_id":"call_dea2e262747b5848114702d8","text":"Research tea."}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 32, 1798225345.8116343, 2192675103381868217, 'request', '{"messages":[[7,7]],"hash":"d1f0c4305ad8ae0e"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 33, 1798225345.811828, 2192675103381868217, 'reply', '{"text":"Found.","reasoning":"Thought.","model":"by-step","tokens":{"model":"by-step","input":127,"output":15,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 34, 1798225345.8118618, 2192675103381868217, 'call_finished', '{"call_id":"call_dea2e262747b5848114702d8","text":"Found."}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 35, 1798225345.8121457, 2192675103381868217, 'compressed', '{"strategy":"keep_last","kept":[[1,1],[6,6],[9,9]],"compressed":[[2,5]],"metadata":{"messages":2}}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 36, 1798225345.8121781, 2192675103381868217, 'request', '{"messages":[[1,1],[6,6],[9,9]],"hash":"a42d33f3e22a2385"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 37, 1798225345.8125093, 2192675103381868217, 'reply', '{"text":"wrong","reasoning":"Thought.","model":"by-step","tokens":{"model":"by-step","input":1357,"output":14,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 38, 1798225345.8129272, 2192675103381868217, 'checked', '{"grader":"is_right","passed":false}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 39, 1798225345.8129363, 2192675103381868217, 'feedback', '{"text":"That answer was not accepted."}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 40, 1798225345.8129988, 2192675103381868217, 'request', '{"messages":[[1,1],[6,6],[9,9],[11,12]],"hash":"2eeec96157071ff1"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 41, 1798225345.8132133, 2192675103381868217, 'reply', '{"text":"right","reasoning":"Thought.","model":"by-step","tokens":{"model":"by-step","input":1387,"output":14,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 42, 1798225345.8135865, 2192675103381868217, 'checked', '{"grader":"is_right","passed":true}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 43, 1798225345.813596, 2192675103381868217, 'run_finished', '{"output":"right"}', NULL);
INSERT INTO stepwell_journal.events VALUES (3, 1, 1798225345.8437924, 4795331002024424440, 'run_started', '{"agent":"cashier","conversation":"paused"}', NULL);
INSERT INTO stepwell_journal.events VALUES (3, 2, 1798225345.8438635, 4795331002024424440, 'configured', '{"model":"by-step","fingerprint":"1c04fe74bc4de3c1","tools":[{"name":"pay","description":"","parameters":{"type":"object","properties":{"amount":{"type":"integer"}},"required":["amount"]}}],"reference":{"agent":"program.py:cashier"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (3, 3, 1798225345.843867, 4795331002024424440, 'prompt', '{"text":"Pay"}', NULL);
INSERT INTO stepwell_journal.events VALUES (3, 4, 1798225345.8439162, 4795331002024424440, 'request', '{"messages":[[1,1]],"hash":"a61401e7aa4c4c36"}', NULL);
INSERT INTO stepwell_journal.events VALUES (3, 5, 1798225345.8441541, 4795331002024424440, 'reply', '{"calls":[{"name":"pay","arguments":{"amount":3},"id":"call_f86a407446ff7b36a3178bbc"}],"model":"by-step","tokens":{"model":"by-step","input":53,"output":21,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (3, 6, 1798225345.8442094, 4795331002024424440, 'approval_requested', '{"call_id":"call_f86a407446ff7b36a3178bbc","schema":"19efb0c8f4def9da"}', NULL);
INSERT INTO stepwell_journal.events VALUES (3, 7, 1798225345.844231, 4795331002024424440, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (4, 1, 1798225345.8282156, 5938133140748172185, 'run_started', '{"agent":"cashier","conversation":"0a38ab599ebff9e7","parent":"original","owner":"ana","call_id":"call_3bd1f34a74917611d9b34683","metadata":{"plan":"pro"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (4, 2, 1798225345.828256, 5938133140748172185, 'configured', '{"model":"by-step","fingerprint":"1c04fe74bc4de3c1","tools":[{"name":"pay","description":"","parameters":{"type":"object","properties":{"amount":{"type":"integer"}},"required":["amount"]}}],"reference":{"agent":"program.py:cashier"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (4, 3, 1798225345.828259, 5938133140748172185, 'prompt', '{"text":"Pay"}', NULL);
INSERT INTO stepwell_journal.events VALUES (4, 4, 1798225345.8283072, 5938133140748172185, 'request', '{"messages":[[1,1]],"hash":"a61401e7aa4c4c36"}', NULL);
INSERT INTO stepwell_journal.events VALUES (4, 5, 1798225345.8285997, 5938133140748172185, 'reply', '{"calls":[{"name":"pay","arguments":{"amount":3},"id":"call_79423d37029db69c87cf8776"}],"model":"by-step","tokens":{"model":"by-step","input":53,"output":21,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (4, 6, 1798225345.8286529, 5938133140748172185, 'approval_requested', '{"call_id":"call_79423d37029db69c87cf8776","schema":"19efb0c8f4def9da"}', NULL);
INSERT INTO stepwell_journal.events VALUES (4, 7, 1798225345.8286738, 5938133140748172185, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (5, 1, 1798225345.8292367, 364603296327410639, 'run_started', '{"agent":"cashier","conversation":"cb88ee592c3461fc","parent":"ed4a0b5aedc95cdd","owner":"ana","call_id":"call_977c6d07cec332581ce853d8","metadata":{"plan":"pro"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (5, 2, 1798225345.829277, 364603296327410639, 'configured', '{"model":"by-step","fingerprint":"1c04fe74bc4de3c1","tools":[{"name":"pay","description":"","parameters":{"type":"object","properties":{"amount":{"type":"integer"}},"required":["amount"]}}],"reference":{"agent":"program.py:cashier"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (5, 3, 1798225345.8292801, 364603296327410639, 'prompt', '{"text":"Pay"}', NULL);
INSERT INTO stepwell_journal.events VALUES (5, 4, 1798225345.8293283, 364603296327410639, 'request', '{"messages":[[1,1]],"hash":"a61401e7aa4c4c36"}', NULL);
INSERT INTO stepwell_journal.events VALUES (5, 5, 1798225345.8296208, 364603296327410639, 'reply', '{"calls":[{"name":"pay","arguments":{"amount":3},"id":"call_bd2eb3e240cf19cf8eb47e83"}],"model":"by-step","tokens":{"model":"by-step","input":53,"output":21,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (5, 6, 1798225345.829674, 364603296327410639, 'approval_requested', '{"call_id":"call_bd2eb3e240cf19cf8eb47e83","schema":"19efb0c8f4def9da"}', NULL);
INSERT INTO stepwell_journal.events VALUES (5, 7, 1798225345.829695, 364603296327410639, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (5, 8, 1798225345.8318675, 364603296327410639, 'forked', '{"source":"0a38ab599ebff9e7"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 1, 1798225345.776115, 7006877674229963011, 'run_started', '{"agent":"day","conversation":"original","owner":"ana","metadata":{"plan":"pro"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 2, 1798225345.7763004, 7006877674229963011, 'configured', '{"model":"workflow","fingerprint":"a6c61daeb9353e9a","tools":[{"name":"final_result","description":"Give your final answer by calling this tool. It ends the task.","parameters":{"type":"object","properties":{"response":{"type":"array","items":{"type":"string"}}},"required":["response"]}}],"reference":{"agent":"program.py:day"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 3, 1798225345.7763064, 7006877674229963011, 'prompt', '{"text":"2"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 4, 1798225345.7763393, 7006877674229963011, 'run_queued', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 5, 1798225345.778733, 7006877674229963011, 'run_cancelled', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 6, 1798225345.77945, 7006877674229963011, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 7, 1798225345.78092, 7006877674229963011, 'step', '{"key":"1","call":{"name":"look","arguments":{"name":"ghost"},"id":"call_325fe4bfc403febcce462397"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 8, 1798225345.781041, 7006877674229963011, 'call_started', '{"call_id":"call_325fe4bfc403febcce462397","name":"look","effect":"read"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 9, 1798225345.7817538, 7006877674229963011, 'call_finished', '{"call_id":"call_325fe4bfc403febcce462397","text":"KeyError: ''ghost''","outcome":"error","raised":{"classes":["builtins:KeyError","builtins:LookupError","builtins:Exception"],"message":"''ghost''","args":["ghost"],"attributes":{}}}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 10, 1798225345.7836797, 7006877674229963011, 'step', '{"key":"2","call":{"name":"workflow.sleep","arguments":{"seconds":0},"id":"call_2e46bc9f8a4239eb711e3e89"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 11, 1798225345.7837143, 7006877674229963011, 'step', '{"key":"3","call":{"name":"workflow.sleep","arguments":{"seconds":9999},"id":"call_6f60736f90be5a94d979050f"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 12, 1798225345.7837772, 7006877674229963011, 'call_finished', '{"call_id":"call_2e46bc9f8a4239eb711e3e89","text":"null","is_json":true}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 13, 1798225345.7842324, 7006877674229963011, 'step_dropped', '{"key":"3"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 14, 1798225345.7843146, 7006877674229963011, 'call_finished', '{"call_id":"call_6f60736f90be5a94d979050f","text":"The workflow went on without it.","outcome":"skipped"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 15, 1798225345.7856429, 7006877674229963011, 'timer_fired', '{"key":"3.1"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 16, 1798225345.7859185, 7006877674229963011, 'step', '{"key":"4","call":{"name":"clerk","arguments":{"prompt":"Work","files":[""]},"id":"call_c2a77ca09758ffc950c19244"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 17, 1798225345.7859616, 7006877674229963011, 'call_started', '{"call_id":"call_c2a77ca09758ffc950c19244","name":"clerk","effect":"idempotent"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 18, 1798225345.7882843, 7006877674229963011, 'child_stopped', '{"call_id":"call_c2a77ca09758ffc950c19244","child":"7b1dc9f21202b307","status":"failed","error":"no key","kind":"refused"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 19, 1798225345.788427, 7006877674229963011, 'run_failed', '{"error":"clerk (run 7b1dc9f21202b307): no key","kind":"refused"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 20, 1798225345.78922, 7006877674229963011, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 21, 1798225345.7907722, 7006877674229963011, 'call_started', '{"call_id":"call_c2a77ca09758ffc950c19244","name":"clerk","effect":"idempotent"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 22, 1798225345.7929716, 7006877674229963011, 'child_stopped', '{"call_id":"call_c2a77ca09758ffc950c19244","child":"7b1dc9f21202b307","status":"paused","spent":[{"model":"by-step","input":1324,"output":21,"estimated":true}],"pending":[{"id":"call_800e17ee3884a82773f97067","name":"pay","arguments":{"amount":1},"reason":"approval"}]}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 23, 1798225345.7933135, 7006877674229963011, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 24, 1798225345.7942517, 7006877674229963011, 'run_paused', '{"wake_at":1798225345.79425}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 25, 1798225345.796245, 7006877674229963011, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 26, 1798225345.7977867, 7006877674229963011, 'call_started', '{"call_id":"call_c2a77ca09758ffc950c19244","name":"clerk","effect":"idempotent"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 27, 1798225345.8033843, 7006877674229963011, 'child_stopped', '{"call_id":"call_c2a77ca09758ffc950c19244","child":"7b1dc9f21202b307","status":"paused","spent":[{"model":"by-step","input":4529,"output":18,"estimated":true}],"pending":[{"id":"call_dcbb2de9a5f7f43561a7d9ba","name":"send","arguments":{},"reason":"unknown","detail":"OutcomeUnknown: the line went dead","attempt":1}]}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 28, 1798225345.8036327, 7006877674229963011, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 29, 1798225345.8048189, 7006877674229963011, 'run_paused', '{"wake_at":1798225345.8048172}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 30, 1798225345.8067005, 7006877674229963011, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 31, 1798225345.8082297, 7006877674229963011, 'call_started', '{"call_id":"call_c2a77ca09758ffc950c19244","name":"clerk","effect":"idempotent"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 32, 1798225345.8128197, 7006877674229963011, 'child_stopped', '{"call_id":"call_c2a77ca09758ffc950c19244","child":"7b1dc9f21202b307","status":"finished","spent":[{"model":"by-step","input":4556,"output":23,"estimated":true},{"model":"by-step","input":127,"output":15,"estimated":true},{"model":"by-step","input":1357,"output":14,"estimated":true},{"model":"by-step","input":1387,"output":14,"estimated":true}]}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 33, 1798225345.8128328, 7006877674229963011, 'call_finished', '{"call_id":"call_c2a77ca09758ffc950c19244","text":"right"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 34, 1798225345.8147695, 7006877674229963011, 'step', '{"key":"5","call":{"name":"pay","arguments":{"amount":2},"id":"call_d0dd1c6750573005b138aff0"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 35, 1798225345.8148365, 7006877674229963011, 'approval_requested', '{"call_id":"call_d0dd1c6750573005b138aff0","schema":"19efb0c8f4def9da"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 36, 1798225345.8151374, 7006877674229963011, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 37, 1798225345.815954, 7006877674229963011, 'decision', '{"call_id":"call_d0dd1c6750573005b138aff0","verdict":"approve","by":"ana","attempt":0}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 38, 1798225345.817581, 7006877674229963011, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 39, 1798225345.8197422, 7006877674229963011, 'call_started', '{"call_id":"call_d0dd1c6750573005b138aff0","name":"pay","effect":"write"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 40, 1798225345.8205707, 7006877674229963011, 'call_progress', '{"call_id":"call_d0dd1c6750573005b138aff0","text":"paying","data":{"amount":2}}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 41, 1798225345.8209019, 7006877674229963011, 'logged', '{"value":{"amount":2},"label":"audit"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 42, 1798225345.8214662, 7006877674229963011, 'call_finished', '{"call_id":"call_d0dd1c6750573005b138aff0","is_json":true,"$blobs":{"text":"f7994a7065807c963bf1fd21174b71578881d4e6459094a4ab181c78c50a6fc7"}}', '{f7994a7065807c963bf1fd21174b71578881d4e6459094a4ab181c78c50a6fc7}');
INSERT INTO stepwell_journal.events VALUES (6, 43, 1798225345.8219767, 7006877674229963011, 'step', '{"key":"6","call":{"name":"workflow.ask","arguments":{"question":"Who?"},"id":"call_8fbeee59a4260a78947cca40"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 44, 1798225345.8220117, 7006877674229963011, 'input_requested', '{"call_id":"call_8fbeee59a4260a78947cca40"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 45, 1798225345.8222625, 7006877674229963011, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 46, 1798225345.8232117, 7006877674229963011, 'decision', '{"call_id":"call_8fbeee59a4260a78947cca40","verdict":"result","text":"Ben","attempt":0,"screened":true}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 47, 1798225345.8246477, 7006877674229963011, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 48, 1798225345.8271527, 7006877674229963011, 'call_finished', '{"call_id":"call_8fbeee59a4260a78947cca40","text":"Ben"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 49, 1798225345.827336, 7006877674229963011, 'step', '{"key":"7","call":{"name":"cashier","arguments":{"prompt":"Pay"},"id":"call_3bd1f34a74917611d9b34683"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 50, 1798225345.8273683, 7006877674229963011, 'call_started', '{"call_id":"call_3bd1f34a74917611d9b34683","name":"cashier","effect":"idempotent"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 51, 1798225345.828875, 7006877674229963011, 'child_stopped', '{"call_id":"call_3bd1f34a74917611d9b34683","child":"0a38ab599ebff9e7","status":"paused","spent":[{"model":"by-step","input":53,"output":21,"estimated":true}],"pending":[{"id":"call_79423d37029db69c87cf8776","name":"pay","arguments":{"amount":3},"reason":"approval"}]}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 52, 1798225345.8291273, 7006877674229963011, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 1, 1798225345.777136, 1614119048783619442, 'run_started', '{"agent":"day","conversation":"ed4a0b5aedc95cdd","owner":"ana","metadata":{"plan":"pro"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 2, 1798225345.7773216, 1614119048783619442, 'configured', '{"model":"workflow","fingerprint":"a6c61daeb9353e9a","tools":[{"name":"final_result","description":"Give your final answer by calling this tool. It ends the task.","parameters":{"type":"object","properties":{"response":{"type":"array","items":{"type":"string"}}},"required":["response"]}}],"reference":{"agent":"program.py:day"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 3, 1798225345.7773275, 1614119048783619442, 'prompt', '{"text":"2"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 4, 1798225345.7773604, 1614119048783619442, 'run_queued', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 5, 1798225345.7797542, 1614119048783619442, 'run_cancelled', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 6, 1798225345.780471, 1614119048783619442, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 7, 1798225345.7819412, 1614119048783619442, 'step', '{"key":"1","call":{"name":"look","arguments":{"name":"ghost"},"id":"call_68e995ad4e733a6653e85b79"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 8, 1798225345.782062, 1614119048783619442, 'call_started', '{"call_id":"call_68e995ad4e733a6653e85b79","name":"look","effect":"read"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 9, 1798225345.782775, 1614119048783619442, 'call_finished', '{"call_id":"call_68e995ad4e733a6653e85b79","text":"KeyError: ''ghost''","outcome":"error","raised":{"classes":["builtins:KeyError","builtins:LookupError","builtins:Exception"],"message":"''ghost''","args":["ghost"],"attributes":{}}}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 10, 1798225345.7847009, 1614119048783619442, 'step', '{"key":"2","call":{"name":"workflow.sleep","arguments":{"seconds":0},"id":"call_8eceee4d699ea0a7adc14739"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 11, 1798225345.7847354, 1614119048783619442, 'step', '{"key":"3","call":{"name":"workflow.sleep","arguments":{"seconds":9999},"id":"call_9c7a44b7577d19f551cae0bf"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 12, 1798225345.7847984, 1614119048783619442, 'call_finished', '{"call_id":"call_8eceee4d699ea0a7adc14739","text":"null","is_json":true}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 13, 1798225345.7852535, 1614119048783619442, 'step_dropped', '{"key":"3"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 14, 1798225345.7853358, 1614119048783619442, 'call_finished', '{"call_id":"call_9c7a44b7577d19f551cae0bf","text":"The workflow went on without it.","outcome":"skipped"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 15, 1798225345.786664, 1614119048783619442, 'timer_fired', '{"key":"3.1"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 16, 1798225345.7869396, 1614119048783619442, 'step', '{"key":"4","call":{"name":"clerk","arguments":{"prompt":"Work","files":[""]},"id":"call_6c59c7aee24ce1e79d597a3b"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 17, 1798225345.7869828, 1614119048783619442, 'call_started', '{"call_id":"call_6c59c7aee24ce1e79d597a3b","name":"clerk","effect":"idempotent"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 18, 1798225345.7893054, 1614119048783619442, 'child_stopped', '{"call_id":"call_6c59c7aee24ce1e79d597a3b","child":"bf55598604b8d0a7","status":"failed","error":"no key","kind":"refused"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 19, 1798225345.7894483, 1614119048783619442, 'run_failed', '{"error":"clerk (run 7b1dc9f21202b307): no key","kind":"refused"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 20, 1798225345.7902412, 1614119048783619442, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 21, 1798225345.7917933, 1614119048783619442, 'call_started', '{"call_id":"call_6c59c7aee24ce1e79d597a3b","name":"clerk","effect":"idempotent"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 22, 1798225345.7939928, 1614119048783619442, 'child_stopped', '{"call_id":"call_6c59c7aee24ce1e79d597a3b","child":"bf55598604b8d0a7","status":"paused","spent":[{"model":"by-step","input":1324,"output":21,"estimated":true}],"pending":[{"id":"call_080b8305b7ee6c20c6ef5d54","name":"pay","arguments":{"amount":1},"reason":"approval"}]}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 23, 1798225345.7943347, 1614119048783619442, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 24, 1798225345.7952728, 1614119048783619442, 'run_paused', '{"wake_at":1798225345.79425}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 25, 1798225345.7972662, 1614119048783619442, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 26, 1798225345.7988079, 1614119048783619442, 'call_started', '{"call_id":"call_6c59c7aee24ce1e79d597a3b","name":"clerk","effect":"idempotent"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 27, 1798225345.8044055, 1614119048783619442, 'child_stopped', '{"call_id":"call_6c59c7aee24ce1e79d597a3b","child":"bf55598604b8d0a7","status":"paused","spent":[{"model":"by-step","input":4529,"output":18,"estimated":true}],"pending":[{"id":"call_56307af4fb0b83da0a272fc6","name":"send","arguments":{},"reason":"unknown","detail":"OutcomeUnknown: the line went dead","attempt":1}]}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 28, 1798225345.804654, 1614119048783619442, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 29, 1798225345.80584, 1614119048783619442, 'run_paused', '{"wake_at":1798225345.8048172}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 30, 1798225345.8077216, 1614119048783619442, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 31, 1798225345.8092508, 1614119048783619442, 'call_started', '{"call_id":"call_6c59c7aee24ce1e79d597a3b","name":"clerk","effect":"idempotent"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 32, 1798225345.8138409, 1614119048783619442, 'child_stopped', '{"call_id":"call_6c59c7aee24ce1e79d597a3b","child":"bf55598604b8d0a7","status":"finished","spent":[{"model":"by-step","input":4556,"output":23,"estimated":true},{"model":"by-step","input":127,"output":15,"estimated":true},{"model":"by-step","input":1357,"output":14,"estimated":true},{"model":"by-step","input":1387,"output":14,"estimated":true}]}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 33, 1798225345.813854, 1614119048783619442, 'call_finished', '{"call_id":"call_6c59c7aee24ce1e79d597a3b","text":"right"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 34, 1798225345.8157907, 1614119048783619442, 'step', '{"key":"5","call":{"name":"pay","arguments":{"amount":2},"id":"call_71a09f320ca1674b43a1aef7"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 35, 1798225345.8158576, 1614119048783619442, 'approval_requested', '{"call_id":"call_71a09f320ca1674b43a1aef7","schema":"19efb0c8f4def9da"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 36, 1798225345.8161585, 1614119048783619442, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 37, 1798225345.816975, 1614119048783619442, 'decision', '{"call_id":"call_71a09f320ca1674b43a1aef7","verdict":"approve","by":"ana","attempt":0}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 38, 1798225345.818602, 1614119048783619442, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 39, 1798225345.8207633, 1614119048783619442, 'call_started', '{"call_id":"call_71a09f320ca1674b43a1aef7","name":"pay","effect":"write"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 40, 1798225345.8215919, 1614119048783619442, 'call_progress', '{"call_id":"call_71a09f320ca1674b43a1aef7","text":"paying","data":{"amount":2}}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 41, 1798225345.821923, 1614119048783619442, 'logged', '{"value":{"amount":2},"label":"audit"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 42, 1798225345.8224874, 1614119048783619442, 'call_finished', '{"call_id":"call_71a09f320ca1674b43a1aef7","is_json":true,"$blobs":{"text":"f7994a7065807c963bf1fd21174b71578881d4e6459094a4ab181c78c50a6fc7"}}', '{f7994a7065807c963bf1fd21174b71578881d4e6459094a4ab181c78c50a6fc7}');
INSERT INTO stepwell_journal.events VALUES (7, 43, 1798225345.8229978, 1614119048783619442, 'step', '{"key":"6","call":{"name":"workflow.ask","arguments":{"question":"Who?"},"id":"call_e41b081a3e03fd8d9fe0c461"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 44, 1798225345.8230329, 1614119048783619442, 'input_requested', '{"call_id":"call_e41b081a3e03fd8d9fe0c461"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 45, 1798225345.8232837, 1614119048783619442, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 46, 1798225345.8242328, 1614119048783619442, 'decision', '{"call_id":"call_e41b081a3e03fd8d9fe0c461","verdict":"result","text":"Ben","attempt":0,"screened":true}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 47, 1798225345.8256688, 1614119048783619442, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 48, 1798225345.8281739, 1614119048783619442, 'call_finished', '{"call_id":"call_e41b081a3e03fd8d9fe0c461","text":"Ben"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 49, 1798225345.8283572, 1614119048783619442, 'step', '{"key":"7","call":{"name":"cashier","arguments":{"prompt":"Pay"},"id":"call_977c6d07cec332581ce853d8"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 50, 1798225345.8283894, 1614119048783619442, 'call_started', '{"call_id":"call_977c6d07cec332581ce853d8","name":"cashier","effect":"idempotent"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 51, 1798225345.8298962, 1614119048783619442, 'child_stopped', '{"call_id":"call_977c6d07cec332581ce853d8","child":"cb88ee592c3461fc","status":"paused","spent":[{"model":"by-step","input":53,"output":21,"estimated":true}],"pending":[{"id":"call_bd2eb3e240cf19cf8eb47e83","name":"pay","arguments":{"amount":3},"reason":"approval"}]}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 52, 1798225345.8301485, 1614119048783619442, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 53, 1798225345.8313174, 1614119048783619442, 'forked', '{"source":"original"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 54, 1798225345.8353405, 1614119048783619442, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 55, 1798225345.8377836, 1614119048783619442, 'run_paused', '{}', NULL);


--
-- Data for Name: holds; Type: TABLE DATA; Schema: stepwell_journal; Owner: -
--



--
-- Data for Name: runs; Type: TABLE DATA; Schema: stepwell_journal; Owner: -
--

INSERT INTO stepwell_journal.runs OVERRIDING SYSTEM VALUE VALUES (1, '7b1dc9f21202b307', 'finished', 'clerk', 'by-step', 'original', 'ana', '7b1dc9f21202b307', 'Work', 1798225345.787273, 1798225345.8125749, NULL, 43, 6, 13280, 105, false);
INSERT INTO stepwell_journal.runs OVERRIDING SYSTEM VALUE VALUES (2, 'bf55598604b8d0a7', 'finished', 'clerk', 'by-step', 'ed4a0b5aedc95cdd', 'ana', 'bf55598604b8d0a7', 'Work', 1798225345.788294, 1798225345.813596, NULL, 43, 6, 13280, 105, false);
INSERT INTO stepwell_journal.runs OVERRIDING SYSTEM VALUE VALUES (3, 'paused', 'paused', 'cashier', 'by-step', '', '', 'paused', 'Pay', 1798225345.8437924, 1798225345.844231, NULL, 7, 1, 53, 21, false);
INSERT INTO stepwell_journal.runs OVERRIDING SYSTEM VALUE VALUES (4, '0a38ab599ebff9e7', 'paused', 'cashier', 'by-step', 'original', 'ana', '0a38ab599ebff9e7', 'Pay', 1798225345.8282156, 1798225345.8286738, NULL, 7, 1, 53, 21, false);
INSERT INTO stepwell_journal.runs OVERRIDING SYSTEM VALUE VALUES (5, 'cb88ee592c3461fc', 'paused', 'cashier', 'by-step', 'ed4a0b5aedc95cdd', 'ana', 'cb88ee592c3461fc', 'Pay', 1798225345.8292367, 1798225345.8318675, NULL, 8, 1, 53, 21, false);
INSERT INTO stepwell_journal.runs OVERRIDING SYSTEM VALUE VALUES (6, 'original', 'paused', 'day', 'workflow', '', 'ana', 'original', '2', 1798225345.776115, 1798225345.8291273, NULL, 52, 7, 13333, 126, false);
INSERT INTO stepwell_journal.runs OVERRIDING SYSTEM VALUE VALUES (7, 'ed4a0b5aedc95cdd', 'paused', 'day', 'workflow', '', 'ana', 'ed4a0b5aedc95cdd', '2', 1798225345.777136, 1798225345.8377836, NULL, 55, 7, 13333, 126, false);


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



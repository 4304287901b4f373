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

INSERT INTO stepwell_journal.boots VALUES ('2026-12-31 03:38:34.882093+00', '2026-12-31 03:38:37.020539+00');


--
-- Data for Name: events; Type: TABLE DATA; Schema: stepwell_journal; Owner: -
--

INSERT INTO stepwell_journal.events VALUES (1, 1, 1798688314.964185, 3534751745754439782, 'run_started', '{"agent":"clerk","conversation":"0f6495f932979add","parent":"original","owner":"ana","call_id":"call_2cade26fb1b0747733201c54","metadata":{"plan":"pro"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 2, 1798688314.964306, 3534751745754439782, 'configured', '{"model":"by-step","fingerprint":"e07742c5170d218d","tools":[{"name":"pay","description":"","parameters":{"type":"object","properties":{"amount":{"type":"integer"}},"required":["amount"]}},{"name":"send","description":"","parameters":{"type":"object","properties":{}}},{"name":"research","description":"","parameters":{"type":"object","properties":{"topic":{"type":"string"}},"required":["topic"]}}],"reference":{"agent":"program.py:clerk"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 3, 1798688314.96431, 3534751745754439782, 'prompt', '{"text":"Work","attachments":[{"media_type":"image/png","base64":"iVBORw=="}]}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 4, 1798688314.964407, 3534751745754439782, 'request', '{"messages":[[1,1]],"hash":"791affdc8fe692f7"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 5, 1798688314.9647915, 3534751745754439782, 'request_failed', '{"error":"busy","kind":"unavailable","retry_in":0}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 6, 1798688314.9648426, 3534751745754439782, 'request', '{"messages":[[1,1]],"hash":"791affdc8fe692f7"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 7, 1798688314.965007, 3534751745754439782, 'request_failed', '{"error":"no key","kind":"refused"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 8, 1798688314.9650276, 3534751745754439782, 'run_failed', '{"error":"no key","kind":"refused"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 9, 1798688314.9696035, 3534751745754439782, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 10, 1798688314.969958, 3534751745754439782, 'request', '{"messages":[[1,1]],"hash":"791affdc8fe692f7"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 11, 1798688314.9701905, 3534751745754439782, 'reply', '{"calls":[{"name":"pay","arguments":{"amount":1},"id":"call_8db5dd4d128f4e7cbb7c2066"}],"model":"by-step","tokens":{"model":"by-step","input":1324,"output":21,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 12, 1798688314.9703257, 3534751745754439782, 'approval_requested', '{"call_id":"call_8db5dd4d128f4e7cbb7c2066","schema":"19efb0c8f4def9da"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 13, 1798688314.9703588, 3534751745754439782, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 14, 1798688314.9727228, 3534751745754439782, 'decision', '{"call_id":"call_8db5dd4d128f4e7cbb7c2066","verdict":"approve","by":"ana","attempt":0}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 15, 1798688314.9798357, 3534751745754439782, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 16, 1798688314.980334, 3534751745754439782, 'call_started', '{"call_id":"call_8db5dd4d128f4e7cbb7c2066","name":"pay","effect":"write"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 17, 1798688314.982271, 3534751745754439782, 'call_progress', '{"call_id":"call_8db5dd4d128f4e7cbb7c2066","text":"paying","data":{"amount":1}}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 18, 1798688314.982315, 3534751745754439782, 'logged', '{"value":{"amount":1},"label":"audit"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 19, 1798688314.9830143, 3534751745754439782, 'call_finished', '{"call_id":"call_8db5dd4d128f4e7cbb7c2066","$blobs":{"text":"fbad6d7d01bf47146e2d3f8140113ed6ba510f18ead26fda7152632213e74e5b"}}', '{fbad6d7d01bf47146e2d3f8140113ed6ba510f18ead26fda7152632213e74e5b}');
INSERT INTO stepwell_journal.events VALUES (1, 20, 1798688314.9832492, 3534751745754439782, 'request', '{"messages":[[1,3]],"hash":"59ea27f4e97d7669"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 21, 1798688314.984335, 3534751745754439782, 'reply', '{"calls":[{"name":"send","id":"call_08e1e48f9ad29a4db42fc8f0"}],"model":"by-step","tokens":{"model":"by-step","input":4529,"output":18,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 22, 1798688314.9844477, 3534751745754439782, 'call_started', '{"call_id":"call_08e1e48f9ad29a4db42fc8f0","name":"send","effect":"write"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 23, 1798688314.986343, 3534751745754439782, 'call_lost', '{"call_id":"call_08e1e48f9ad29a4db42fc8f0","cause":"OutcomeUnknown: the line went dead"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 24, 1798688314.9864051, 3534751745754439782, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 25, 1798688314.989996, 3534751745754439782, 'decision', '{"call_id":"call_08e1e48f9ad29a4db42fc8f0","verdict":"result","text":"Ben","attempt":1}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 26, 1798688314.9977138, 3534751745754439782, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 27, 1798688314.998334, 3534751745754439782, 'call_finished', '{"call_id":"call_08e1e48f9ad29a4db42fc8f0","text":"Ben"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 28, 1798688314.9986541, 3534751745754439782, 'request', '{"messages":[[1,5]],"hash":"a6f78ae8c4d38fc9"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 29, 1798688314.9990916, 3534751745754439782, 'reply', '{"calls":[{"name":"research","arguments":{"topic":"tea"},"id":"call_63f6144f6965540c8d8927cd"}],"model":"by-step","tokens":{"model":"by-step","input":4556,"output":23,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 30, 1798688314.9992008, 3534751745754439782, 'call_started', '{"call_id":"call_63f6144f6965540c8d8927cd","name":"research","effect":"read"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 31, 1798688315.000349, 3534751745754439782, 'subtask_opened', '{"call_id":"call_63f6144f6965540c8d8927cd","text":"Research tea."}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 32, 1798688315.0004745, 3534751745754439782, 'request', '{"messages":[[7,7]],"hash":"d1f0c4305ad8ae0e"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 33, 1798688315.001033, 3534751745754439782, 'reply', '{"text":"Found.","reasoning":"Thought.","model":"by-step","tokens":{"model":"by-step","input":127,"output":15,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 34, 1798688315.0010984, 3534751745754439782, 'call_finished', '{"call_id":"call_63f6144f6965540c8d8927cd","text":"Found."}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 35, 1798688315.0015483, 3534751745754439782, 'compressed', '{"strategy":"keep_last","kept":[[1,1],[6,6],[9,9]],"compressed":[[2,5]],"metadata":{"messages":2}}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 36, 1798688315.001602, 3534751745754439782, 'request', '{"messages":[[1,1],[6,6],[9,9]],"hash":"a42d33f3e22a2385"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 37, 1798688315.001858, 3534751745754439782, 'reply', '{"text":"wrong","reasoning":"Thought.","model":"by-step","tokens":{"model":"by-step","input":1357,"output":14,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 38, 1798688315.0027208, 3534751745754439782, 'checked', '{"grader":"is_right","passed":false}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 39, 1798688315.0027368, 3534751745754439782, 'feedback', '{"text":"That answer was not accepted."}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 40, 1798688315.002841, 3534751745754439782, 'request', '{"messages":[[1,1],[6,6],[9,9],[11,12]],"hash":"2eeec96157071ff1"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 41, 1798688315.0031219, 3534751745754439782, 'reply', '{"text":"right","reasoning":"Thought.","model":"by-step","tokens":{"model":"by-step","input":1387,"output":14,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 42, 1798688315.0039237, 3534751745754439782, 'checked', '{"grader":"is_right","passed":true}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 43, 1798688315.003945, 3534751745754439782, 'run_finished', '{"output":"right"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 1, 1798688314.9664931, 7044263700454885113, 'run_started', '{"agent":"clerk","conversation":"43e6479ca6fee207","parent":"6ddf5e95f483595a","owner":"ana","call_id":"call_f44b2770e9d92d2aba8431d5","metadata":{"plan":"pro"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 2, 1798688314.9666142, 7044263700454885113, 'configured', '{"model":"by-step","fingerprint":"e07742c5170d218d","tools":[{"name":"pay","description":"","parameters":{"type":"object","properties":{"amount":{"type":"integer"}},"required":["amount"]}},{"name":"send","description":"","parameters":{"type":"object","properties":{}}},{"name":"research","description":"","parameters":{"type":"object","properties":{"topic":{"type":"string"}},"required":["topic"]}}],"reference":{"agent":"program.py:clerk"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 3, 1798688314.966618, 7044263700454885113, 'prompt', '{"text":"Work","attachments":[{"media_type":"image/png","base64":"iVBORw=="}]}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 4, 1798688314.966715, 7044263700454885113, 'request', '{"messages":[[1,1]],"hash":"791affdc8fe692f7"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 5, 1798688314.9670997, 7044263700454885113, 'request_failed', '{"error":"busy","kind":"unavailable","retry_in":0}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 6, 1798688314.9671507, 7044263700454885113, 'request', '{"messages":[[1,1]],"hash":"791affdc8fe692f7"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 7, 1798688314.9673152, 7044263700454885113, 'request_failed', '{"error":"no key","kind":"refused"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 8, 1798688314.9673357, 7044263700454885113, 'run_failed', '{"error":"no key","kind":"refused"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 9, 1798688314.9719117, 7044263700454885113, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 10, 1798688314.9722662, 7044263700454885113, 'request', '{"messages":[[1,1]],"hash":"791affdc8fe692f7"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 11, 1798688314.9724987, 7044263700454885113, 'reply', '{"calls":[{"name":"pay","arguments":{"amount":1},"id":"call_10e2f3e91d2c1f79eb98e335"}],"model":"by-step","tokens":{"model":"by-step","input":1324,"output":21,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 12, 1798688314.9726338, 7044263700454885113, 'approval_requested', '{"call_id":"call_10e2f3e91d2c1f79eb98e335","schema":"19efb0c8f4def9da"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 13, 1798688314.972667, 7044263700454885113, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 14, 1798688314.975031, 7044263700454885113, 'decision', '{"call_id":"call_10e2f3e91d2c1f79eb98e335","verdict":"approve","by":"ana","attempt":0}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 15, 1798688314.9821439, 7044263700454885113, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 16, 1798688314.9826422, 7044263700454885113, 'call_started', '{"call_id":"call_10e2f3e91d2c1f79eb98e335","name":"pay","effect":"write"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 17, 1798688314.984579, 7044263700454885113, 'call_progress', '{"call_id":"call_10e2f3e91d2c1f79eb98e335","text":"paying","data":{"amount":1}}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 18, 1798688314.9846232, 7044263700454885113, 'logged', '{"value":{"amount":1},"label":"audit"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 19, 1798688314.9853225, 7044263700454885113, 'call_finished', '{"call_id":"call_10e2f3e91d2c1f79eb98e335","$blobs":{"text":"fbad6d7d01bf47146e2d3f8140113ed6ba510f18ead26fda7152632213e74e5b"}}', '{fbad6d7d01bf47146e2d3f8140113ed6ba510f18ead26fda7152632213e74e5b}');
INSERT INTO stepwell_journal.events VALUES (2, 20, 1798688314.9855573, 7044263700454885113, 'request', '{"messages":[[1,3]],"hash":"59ea27f4e97d7669"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 21, 1798688314.986643, 7044263700454885113, 'reply', '{"calls":[{"name":"send","id":"call_eacd62171339a2642e7f8c19"}],"model":"by-step","tokens":{"model":"by-step","input":4529,"output":18,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 22, 1798688314.9867558, 7044263700454885113, 'call_started', '{"call_id":"call_eacd62171339a2642e7f8c19","name":"send","effect":"write"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 23, 1798688314.988651, 7044263700454885113, 'call_lost', '{"call_id":"call_eacd62171339a2642e7f8c19","cause":"OutcomeUnknown: the line went dead"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 24, 1798688314.9887133, 7044263700454885113, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 25, 1798688314.992304, 7044263700454885113, 'decision', '{"call_id":"call_eacd62171339a2642e7f8c19","verdict":"result","text":"Ben","attempt":1}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 26, 1798688315.000022, 7044263700454885113, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 27, 1798688315.000642, 7044263700454885113, 'call_finished', '{"call_id":"call_eacd62171339a2642e7f8c19","text":"Ben"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 28, 1798688315.0009623, 7044263700454885113, 'request', '{"messages":[[1,5]],"hash":"a6f78ae8c4d38fc9"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 29, 1798688315.0013998, 7044263700454885113, 'reply', '{"calls":[{"name":"research","arguments":{"topic":"tea"},"id":"call_3ed1df5bbb00c0d873179a72"}],"model":"by-step","tokens":{"model":"by-step","input":4556,"output":23,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 30, 1798688315.001509, 7044263700454885113, 'call_started', '{"call_id":"call_3ed1df5bbb00c0d873179a72","name":"research","effect":"read"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 31, 1798688315.0026572, 7044263700454885113, 'subtask_opened', '{"call_id":"call_3ed1df5bbb00c0d873179a72","text":"Research tea."}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 32, 1798688315.0027826, 7044263700454885113, 'request', '{"messages":[[7,7]],"hash":"d1f0c4305ad8ae0e"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 33, 1798688315.0033412, 7044263700454885113, 'reply', '{"text":"Found.","reasoning":"Thought.","model":"by-step","tokens":{"model":"by-step","input":127,"output":15,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 34, 1798688315.0034065, 7044263700454885113, 'call_finished', '{"call_id":"call_3ed1df5bbb00c0d873179a72","text":"Found."}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 35, 1798688315.0038564, 7044263700454885113, 'compressed', '{"strategy":"keep_last","kept":[[1,1],[6,6],[9,9]],"compressed":[[2,5]],"metadata":{"messages":2}}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 36, 1798688315.00391, 7044263700454885113, 'request', '{"messages":[[1,1],[6,6],[9,9]],"hash":"a42d33f3e22a2385"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 37, 1798688315.0041661, 7044263700454885113, 'reply', '{"text":"wrong","reasoning":"Thought.","model":"by-step","tokens":{"model":"by-step","input":1357,"output":14,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 38, 1798688315.005029, 7044263700454885113, 'checked', '{"grader":"is_right","passed":false}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 39, 1798688315.005045, 7044263700454885113, 'feedback', '{"text":"That answer was not accepted."}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 40, 1798688315.0051491, 7044263700454885113, 'request', '{"messages":[[1,1],[6,6],[9,9],[11,12]],"hash":"2eeec96157071ff1"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 41, 1798688315.00543, 7044263700454885113, 'reply', '{"text":"right","reasoning":"Thought.","model":"by-step","tokens":{"model":"by-step","input":1387,"output":14,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 42, 1798688315.0062318, 7044263700454885113, 'checked', '{"grader":"is_right","passed":true}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 43, 1798688315.0062532, 7044263700454885113, 'run_finished', '{"output":"right"}', NULL);
INSERT INTO stepwell_journal.events VALUES (3, 1, 1798688315.062207, 2377911642620175783, 'run_started', '{"agent":"cashier","conversation":"paused"}', NULL);
INSERT INTO stepwell_journal.events VALUES (3, 2, 1798688315.0623703, 2377911642620175783, 'configured', '{"model":"by-step","fingerprint":"1c04fe74bc4de3c1","tools":[{"name":"pay","description":"","parameters":{"type":"object","properties":{"amount":{"type":"integer"}},"required":["amount"]}}],"reference":{"agent":"program.py:cashier"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (3, 3, 1798688315.0623765, 2377911642620175783, 'prompt', '{"text":"Pay"}', NULL);
INSERT INTO stepwell_journal.events VALUES (3, 4, 1798688315.0624585, 2377911642620175783, 'request', '{"messages":[[1,1]],"hash":"a61401e7aa4c4c36"}', NULL);
INSERT INTO stepwell_journal.events VALUES (3, 5, 1798688315.0629961, 2377911642620175783, 'reply', '{"calls":[{"name":"pay","arguments":{"amount":3},"id":"call_d620cd09fd899feb6d9a02a8"}],"model":"by-step","tokens":{"model":"by-step","input":53,"output":21,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (3, 6, 1798688315.0631037, 2377911642620175783, 'approval_requested', '{"call_id":"call_d620cd09fd899feb6d9a02a8","schema":"19efb0c8f4def9da"}', NULL);
INSERT INTO stepwell_journal.events VALUES (3, 7, 1798688315.06314, 2377911642620175783, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (4, 1, 1798688315.0336213, 7482400558154735637, 'run_started', '{"agent":"cashier","conversation":"743cf91ed3072d48","parent":"original","owner":"ana","call_id":"call_0cd2b1d8c2334c8774c0df0f","metadata":{"plan":"pro"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (4, 2, 1798688315.033698, 7482400558154735637, 'configured', '{"model":"by-step","fingerprint":"1c04fe74bc4de3c1","tools":[{"name":"pay","description":"","parameters":{"type":"object","properties":{"amount":{"type":"integer"}},"required":["amount"]}}],"reference":{"agent":"program.py:cashier"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (4, 3, 1798688315.0337029, 7482400558154735637, 'prompt', '{"text":"Pay"}', NULL);
INSERT INTO stepwell_journal.events VALUES (4, 4, 1798688315.0337825, 7482400558154735637, 'request', '{"messages":[[1,1]],"hash":"a61401e7aa4c4c36"}', NULL);
INSERT INTO stepwell_journal.events VALUES (4, 5, 1798688315.0343208, 7482400558154735637, 'reply', '{"calls":[{"name":"pay","arguments":{"amount":3},"id":"call_2eeff5e0a749f4a13fbbffff"}],"model":"by-step","tokens":{"model":"by-step","input":53,"output":21,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (4, 6, 1798688315.0344336, 7482400558154735637, 'approval_requested', '{"call_id":"call_2eeff5e0a749f4a13fbbffff","schema":"19efb0c8f4def9da"}', NULL);
INSERT INTO stepwell_journal.events VALUES (4, 7, 1798688315.0344663, 7482400558154735637, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (5, 1, 1798688315.0359294, 862474999064434923, 'run_started', '{"agent":"cashier","conversation":"6b7563d1605c4116","parent":"6ddf5e95f483595a","owner":"ana","call_id":"call_3bc5c8f392ffffc8c6082593","metadata":{"plan":"pro"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (5, 2, 1798688315.0360062, 862474999064434923, 'configured', '{"model":"by-step","fingerprint":"1c04fe74bc4de3c1","tools":[{"name":"pay","description":"","parameters":{"type":"object","properties":{"amount":{"type":"integer"}},"required":["amount"]}}],"reference":{"agent":"program.py:cashier"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (5, 3, 1798688315.036011, 862474999064434923, 'prompt', '{"text":"Pay"}', NULL);
INSERT INTO stepwell_journal.events VALUES (5, 4, 1798688315.0360906, 862474999064434923, 'request', '{"messages":[[1,1]],"hash":"a61401e7aa4c4c36"}', NULL);
INSERT INTO stepwell_journal.events VALUES (5, 5, 1798688315.036629, 862474999064434923, 'reply', '{"calls":[{"name":"pay","arguments":{"amount":3},"id":"call_a7c31d5316c8c3abca80b631"}],"model":"by-step","tokens":{"model":"by-step","input":53,"output":21,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (5, 6, 1798688315.0367417, 862474999064434923, 'approval_requested', '{"call_id":"call_a7c31d5316c8c3abca80b631","schema":"19efb0c8f4def9da"}', NULL);
INSERT INTO stepwell_journal.events VALUES (5, 7, 1798688315.0367744, 862474999064434923, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (5, 8, 1798688315.0418081, 862474999064434923, 'forked', '{"source":"743cf91ed3072d48"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 1, 1798688314.9489915, 8056455686647551720, 'run_started', '{"agent":"day","conversation":"original","owner":"ana","metadata":{"plan":"pro"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 2, 1798688314.9492407, 8056455686647551720, 'configured', '{"model":"workflow","fingerprint":"a6c61daeb9353e9a","tools":[{"name":"final_result","description":"Give your final answer by calling this tool. It ends the task.","parameters":{"type":"object","properties":{"response":{"type":"array","items":{"type":"string"}}},"required":["response"]}}],"reference":{"agent":"program.py:day"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 3, 1798688314.9492462, 8056455686647551720, 'prompt', '{"text":"2"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 4, 1798688314.9492774, 8056455686647551720, 'run_queued', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 5, 1798688314.9519982, 8056455686647551720, 'run_cancelled', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 6, 1798688314.9532135, 8056455686647551720, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 7, 1798688314.9554765, 8056455686647551720, 'step', '{"key":"1","call":{"name":"look","arguments":{"name":"ghost"},"id":"call_302ca869eaa504505e6f41e1"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 8, 1798688314.9556537, 8056455686647551720, 'call_started', '{"call_id":"call_302ca869eaa504505e6f41e1","name":"look","effect":"read"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 9, 1798688314.9568295, 8056455686647551720, 'call_finished', '{"call_id":"call_302ca869eaa504505e6f41e1","text":"KeyError: ''ghost''","outcome":"error","raised":{"classes":["builtins:KeyError","builtins:LookupError","builtins:Exception"],"message":"''ghost''","args":["ghost"],"attributes":{}}}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 10, 1798688314.9594014, 8056455686647551720, 'step', '{"key":"2","call":{"name":"workflow.sleep","arguments":{"seconds":0},"id":"call_319720a80c130f32fb34c950"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 11, 1798688314.9594476, 8056455686647551720, 'step', '{"key":"3","call":{"name":"workflow.sleep","arguments":{"seconds":9999},"id":"call_03154ad656cf8da16d34c9ca"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 12, 1798688314.959528, 8056455686647551720, 'call_finished', '{"call_id":"call_319720a80c130f32fb34c950","text":"null","is_json":true}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 13, 1798688314.9602656, 8056455686647551720, 'step_dropped', '{"key":"3"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 14, 1798688314.96039, 8056455686647551720, 'call_finished', '{"call_id":"call_03154ad656cf8da16d34c9ca","text":"The workflow went on without it.","outcome":"skipped"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 15, 1798688314.961977, 8056455686647551720, 'timer_fired', '{"key":"3.1"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 16, 1798688314.962616, 8056455686647551720, 'step', '{"key":"4","call":{"name":"clerk","arguments":{"prompt":"Work","files":[""]},"id":"call_2cade26fb1b0747733201c54"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 17, 1798688314.9626892, 8056455686647551720, 'call_started', '{"call_id":"call_2cade26fb1b0747733201c54","name":"clerk","effect":"idempotent"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 18, 1798688314.965248, 8056455686647551720, 'child_stopped', '{"call_id":"call_2cade26fb1b0747733201c54","child":"0f6495f932979add","status":"failed","error":"no key","kind":"refused"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 19, 1798688314.9654052, 8056455686647551720, 'run_failed', '{"error":"clerk (run 0f6495f932979add): no key","kind":"refused"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 20, 1798688314.966337, 8056455686647551720, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 21, 1798688314.9682615, 8056455686647551720, 'call_started', '{"call_id":"call_2cade26fb1b0747733201c54","name":"clerk","effect":"idempotent"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 22, 1798688314.970671, 8056455686647551720, 'child_stopped', '{"call_id":"call_2cade26fb1b0747733201c54","child":"0f6495f932979add","status":"paused","spent":[{"model":"by-step","input":1324,"output":21,"estimated":true}],"pending":[{"id":"call_8db5dd4d128f4e7cbb7c2066","name":"pay","arguments":{"amount":1},"reason":"approval"}]}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 23, 1798688314.9710255, 8056455686647551720, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 24, 1798688314.9722598, 8056455686647551720, 'run_paused', '{"wake_at":1798688314.972258}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 25, 1798688314.9752693, 8056455686647551720, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 26, 1798688314.9783883, 8056455686647551720, 'call_started', '{"call_id":"call_2cade26fb1b0747733201c54","name":"clerk","effect":"idempotent"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 27, 1798688314.9868212, 8056455686647551720, 'child_stopped', '{"call_id":"call_2cade26fb1b0747733201c54","child":"0f6495f932979add","status":"paused","spent":[{"model":"by-step","input":4529,"output":18,"estimated":true}],"pending":[{"id":"call_08e1e48f9ad29a4db42fc8f0","name":"send","arguments":{},"reason":"unknown","detail":"OutcomeUnknown: the line went dead","attempt":1}]}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 28, 1798688314.9872642, 8056455686647551720, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 29, 1798688314.9892492, 8056455686647551720, 'run_paused', '{"wake_at":1798688314.989246}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 30, 1798688314.9926162, 8056455686647551720, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 31, 1798688314.995168, 8056455686647551720, 'call_started', '{"call_id":"call_2cade26fb1b0747733201c54","name":"clerk","effect":"idempotent"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 32, 1798688315.0045834, 8056455686647551720, 'child_stopped', '{"call_id":"call_2cade26fb1b0747733201c54","child":"0f6495f932979add","status":"finished","spent":[{"model":"by-step","input":4556,"output":23,"estimated":true},{"model":"by-step","input":127,"output":15,"estimated":true},{"model":"by-step","input":1357,"output":14,"estimated":true},{"model":"by-step","input":1387,"output":14,"estimated":true}]}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 33, 1798688315.0046158, 8056455686647551720, 'call_finished', '{"call_id":"call_2cade26fb1b0747733201c54","text":"right"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 34, 1798688315.0083904, 8056455686647551720, 'step', '{"key":"5","call":{"name":"pay","arguments":{"amount":2},"id":"call_36b0c0e3cfdfe2cc913b8720"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 35, 1798688315.0085406, 8056455686647551720, 'approval_requested', '{"call_id":"call_36b0c0e3cfdfe2cc913b8720","schema":"19efb0c8f4def9da"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 36, 1798688315.0091755, 8056455686647551720, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 37, 1798688315.0106852, 8056455686647551720, 'decision', '{"call_id":"call_36b0c0e3cfdfe2cc913b8720","verdict":"approve","by":"ana","attempt":0}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 38, 1798688315.0127625, 8056455686647551720, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 39, 1798688315.0171862, 8056455686647551720, 'call_started', '{"call_id":"call_36b0c0e3cfdfe2cc913b8720","name":"pay","effect":"write"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 40, 1798688315.0191875, 8056455686647551720, 'call_progress', '{"call_id":"call_36b0c0e3cfdfe2cc913b8720","text":"paying","data":{"amount":2}}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 41, 1798688315.0192287, 8056455686647551720, 'logged', '{"value":{"amount":2},"label":"audit"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 42, 1798688315.020582, 8056455686647551720, 'call_finished', '{"call_id":"call_36b0c0e3cfdfe2cc913b8720","is_json":true,"$blobs":{"text":"f7994a7065807c963bf1fd21174b71578881d4e6459094a4ab181c78c50a6fc7"}}', '{f7994a7065807c963bf1fd21174b71578881d4e6459094a4ab181c78c50a6fc7}');
INSERT INTO stepwell_journal.events VALUES (6, 43, 1798688315.0218985, 8056455686647551720, 'step', '{"key":"6","call":{"name":"workflow.ask","arguments":{"question":"Who?"},"id":"call_d614084649fa4716d796e4a9"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 44, 1798688315.021966, 8056455686647551720, 'input_requested', '{"call_id":"call_d614084649fa4716d796e4a9"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 45, 1798688315.022437, 8056455686647551720, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 46, 1798688315.0243661, 8056455686647551720, 'decision', '{"call_id":"call_d614084649fa4716d796e4a9","verdict":"result","text":"Ben","attempt":0,"screened":true}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 47, 1798688315.0269344, 8056455686647551720, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 48, 1798688315.0314813, 8056455686647551720, 'call_finished', '{"call_id":"call_d614084649fa4716d796e4a9","text":"Ben"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 49, 1798688315.0319068, 8056455686647551720, 'step', '{"key":"7","call":{"name":"cashier","arguments":{"prompt":"Pay"},"id":"call_0cd2b1d8c2334c8774c0df0f"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 50, 1798688315.0319586, 8056455686647551720, 'call_started', '{"call_id":"call_0cd2b1d8c2334c8774c0df0f","name":"cashier","effect":"idempotent"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 51, 1798688315.0348985, 8056455686647551720, 'child_stopped', '{"call_id":"call_0cd2b1d8c2334c8774c0df0f","child":"743cf91ed3072d48","status":"paused","spent":[{"model":"by-step","input":53,"output":21,"estimated":true}],"pending":[{"id":"call_2eeff5e0a749f4a13fbbffff","name":"pay","arguments":{"amount":3},"reason":"approval"}]}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 52, 1798688315.0353749, 8056455686647551720, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 1, 1798688314.9512997, 6855349826899121615, 'run_started', '{"agent":"day","conversation":"6ddf5e95f483595a","owner":"ana","metadata":{"plan":"pro"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 2, 1798688314.9515488, 6855349826899121615, 'configured', '{"model":"workflow","fingerprint":"a6c61daeb9353e9a","tools":[{"name":"final_result","description":"Give your final answer by calling this tool. It ends the task.","parameters":{"type":"object","properties":{"response":{"type":"array","items":{"type":"string"}}},"required":["response"]}}],"reference":{"agent":"program.py:day"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 3, 1798688314.9515543, 6855349826899121615, 'prompt', '{"text":"2"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 4, 1798688314.9515855, 6855349826899121615, 'run_queued', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 5, 1798688314.9543064, 6855349826899121615, 'run_cancelled', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 6, 1798688314.9555216, 6855349826899121615, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 7, 1798688314.9577847, 6855349826899121615, 'step', '{"key":"1","call":{"name":"look","arguments":{"name":"ghost"},"id":"call_2e252fe988cda3296ff84312"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 8, 1798688314.9579618, 6855349826899121615, 'call_started', '{"call_id":"call_2e252fe988cda3296ff84312","name":"look","effect":"read"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 9, 1798688314.9591377, 6855349826899121615, 'call_finished', '{"call_id":"call_2e252fe988cda3296ff84312","text":"KeyError: ''ghost''","outcome":"error","raised":{"classes":["builtins:KeyError","builtins:LookupError","builtins:Exception"],"message":"''ghost''","args":["ghost"],"attributes":{}}}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 10, 1798688314.9617095, 6855349826899121615, 'step', '{"key":"2","call":{"name":"workflow.sleep","arguments":{"seconds":0},"id":"call_127024fd383a75a6dd2c9236"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 11, 1798688314.9617558, 6855349826899121615, 'step', '{"key":"3","call":{"name":"workflow.sleep","arguments":{"seconds":9999},"id":"call_96ca8327098737b3fb69d641"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 12, 1798688314.961836, 6855349826899121615, 'call_finished', '{"call_id":"call_127024fd383a75a6dd2c9236","text":"null","is_json":true}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 13, 1798688314.9625738, 6855349826899121615, 'step_dropped', '{"key":"3"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 14, 1798688314.9626982, 6855349826899121615, 'call_finished', '{"call_id":"call_96ca8327098737b3fb69d641","text":"The workflow went on without it.","outcome":"skipped"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 15, 1798688314.9642851, 6855349826899121615, 'timer_fired', '{"key":"3.1"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 16, 1798688314.964924, 6855349826899121615, 'step', '{"key":"4","call":{"name":"clerk","arguments":{"prompt":"Work","files":[""]},"id":"call_f44b2770e9d92d2aba8431d5"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 17, 1798688314.9649973, 6855349826899121615, 'call_started', '{"call_id":"call_f44b2770e9d92d2aba8431d5","name":"clerk","effect":"idempotent"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 18, 1798688314.9675562, 6855349826899121615, 'child_stopped', '{"call_id":"call_f44b2770e9d92d2aba8431d5","child":"43e6479ca6fee207","status":"failed","error":"no key","kind":"refused"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 19, 1798688314.9677134, 6855349826899121615, 'run_failed', '{"error":"clerk (run 0f6495f932979add): no key","kind":"refused"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 20, 1798688314.968645, 6855349826899121615, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 21, 1798688314.9705696, 6855349826899121615, 'call_started', '{"call_id":"call_f44b2770e9d92d2aba8431d5","name":"clerk","effect":"idempotent"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 22, 1798688314.972979, 6855349826899121615, 'child_stopped', '{"call_id":"call_f44b2770e9d92d2aba8431d5","child":"43e6479ca6fee207","status":"paused","spent":[{"model":"by-step","input":1324,"output":21,"estimated":true}],"pending":[{"id":"call_10e2f3e91d2c1f79eb98e335","name":"pay","arguments":{"amount":1},"reason":"approval"}]}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 23, 1798688314.9733336, 6855349826899121615, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 24, 1798688314.974568, 6855349826899121615, 'run_paused', '{"wake_at":1798688314.972258}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 25, 1798688314.9775774, 6855349826899121615, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 26, 1798688314.9806964, 6855349826899121615, 'call_started', '{"call_id":"call_f44b2770e9d92d2aba8431d5","name":"clerk","effect":"idempotent"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 27, 1798688314.9891293, 6855349826899121615, 'child_stopped', '{"call_id":"call_f44b2770e9d92d2aba8431d5","child":"43e6479ca6fee207","status":"paused","spent":[{"model":"by-step","input":4529,"output":18,"estimated":true}],"pending":[{"id":"call_eacd62171339a2642e7f8c19","name":"send","arguments":{},"reason":"unknown","detail":"OutcomeUnknown: the line went dead","attempt":1}]}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 28, 1798688314.9895723, 6855349826899121615, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 29, 1798688314.9915574, 6855349826899121615, 'run_paused', '{"wake_at":1798688314.989246}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 30, 1798688314.9949243, 6855349826899121615, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 31, 1798688314.997476, 6855349826899121615, 'call_started', '{"call_id":"call_f44b2770e9d92d2aba8431d5","name":"clerk","effect":"idempotent"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 32, 1798688315.0068915, 6855349826899121615, 'child_stopped', '{"call_id":"call_f44b2770e9d92d2aba8431d5","child":"43e6479ca6fee207","status":"finished","spent":[{"model":"by-step","input":4556,"output":23,"estimated":true},{"model":"by-step","input":127,"output":15,"estimated":true},{"model":"by-step","input":1357,"output":14,"estimated":true},{"model":"by-step","input":1387,"output":14,"estimated":true}]}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 33, 1798688315.006924, 6855349826899121615, 'call_finished', '{"call_id":"call_f44b2770e9d92d2aba8431d5","text":"right"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 34, 1798688315.0106986, 6855349826899121615, 'step', '{"key":"5","call":{"name":"pay","arguments":{"amount":2},"id":"call_2896fc2d6d29c739f0143168"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 35, 1798688315.0108488, 6855349826899121615, 'approval_requested', '{"call_id":"call_2896fc2d6d29c739f0143168","schema":"19efb0c8f4def9da"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 36, 1798688315.0114837, 6855349826899121615, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 37, 1798688315.0129933, 6855349826899121615, 'decision', '{"call_id":"call_2896fc2d6d29c739f0143168","verdict":"approve","by":"ana","attempt":0}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 38, 1798688315.0150707, 6855349826899121615, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 39, 1798688315.0194943, 6855349826899121615, 'call_started', '{"call_id":"call_2896fc2d6d29c739f0143168","name":"pay","effect":"write"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 40, 1798688315.0214956, 6855349826899121615, 'call_progress', '{"call_id":"call_2896fc2d6d29c739f0143168","text":"paying","data":{"amount":2}}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 41, 1798688315.0215368, 6855349826899121615, 'logged', '{"value":{"amount":2},"label":"audit"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 42, 1798688315.02289, 6855349826899121615, 'call_finished', '{"call_id":"call_2896fc2d6d29c739f0143168","is_json":true,"$blobs":{"text":"f7994a7065807c963bf1fd21174b71578881d4e6459094a4ab181c78c50a6fc7"}}', '{f7994a7065807c963bf1fd21174b71578881d4e6459094a4ab181c78c50a6fc7}');
INSERT INTO stepwell_journal.events VALUES (7, 43, 1798688315.0242066, 6855349826899121615, 'step', '{"key":"6","call":{"name":"workflow.ask","arguments":{"question":"Who?"},"id":"call_b4b46637b45c3c6525943875"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 44, 1798688315.024274, 6855349826899121615, 'input_requested', '{"call_id":"call_b4b46637b45c3c6525943875"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 45, 1798688315.0247452, 6855349826899121615, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 46, 1798688315.0266743, 6855349826899121615, 'decision', '{"call_id":"call_b4b46637b45c3c6525943875","verdict":"result","text":"Ben","attempt":0,"screened":true}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 47, 1798688315.0292425, 6855349826899121615, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 48, 1798688315.0337894, 6855349826899121615, 'call_finished', '{"call_id":"call_b4b46637b45c3c6525943875","text":"Ben"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 49, 1798688315.034215, 6855349826899121615, 'step', '{"key":"7","call":{"name":"cashier","arguments":{"prompt":"Pay"},"id":"call_3bc5c8f392ffffc8c6082593"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 50, 1798688315.0342667, 6855349826899121615, 'call_started', '{"call_id":"call_3bc5c8f392ffffc8c6082593","name":"cashier","effect":"idempotent"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 51, 1798688315.0372066, 6855349826899121615, 'child_stopped', '{"call_id":"call_3bc5c8f392ffffc8c6082593","child":"6b7563d1605c4116","status":"paused","spent":[{"model":"by-step","input":53,"output":21,"estimated":true}],"pending":[{"id":"call_a7c31d5316c8c3abca80b631","name":"pay","arguments":{"amount":3},"reason":"approval"}]}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 52, 1798688315.037683, 6855349826899121615, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 53, 1798688315.04026, 6855349826899121615, 'forked', '{"source":"original"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 54, 1798688315.0483096, 6855349826899121615, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 55, 1798688315.0526614, 6855349826899121615, 'run_paused', '{}', NULL);


--
-- Data for Name: holds; Type: TABLE DATA; Schema: stepwell_journal; Owner: -
--



--
-- Data for Name: runs; Type: TABLE DATA; Schema: stepwell_journal; Owner: -
--

INSERT INTO stepwell_journal.runs OVERRIDING SYSTEM VALUE VALUES (1, '0f6495f932979add', 'finished', 'clerk', 'by-step', 'original', 'ana', '0f6495f932979add', 'Work', 1798688314.964185, 1798688315.003945, NULL, 43, 6, 13280, 105, false);
INSERT INTO stepwell_journal.runs OVERRIDING SYSTEM VALUE VALUES (2, '43e6479ca6fee207', 'finished', 'clerk', 'by-step', '6ddf5e95f483595a', 'ana', '43e6479ca6fee207', 'Work', 1798688314.9664931, 1798688315.0062532, NULL, 43, 6, 13280, 105, false);
INSERT INTO stepwell_journal.runs OVERRIDING SYSTEM VALUE VALUES (3, 'paused', 'paused', 'cashier', 'by-step', '', '', 'paused', 'Pay', 1798688315.062207, 1798688315.06314, NULL, 7, 1, 53, 21, false);
INSERT INTO stepwell_journal.runs OVERRIDING SYSTEM VALUE VALUES (4, '743cf91ed3072d48', 'paused', 'cashier', 'by-step', 'original', 'ana', '743cf91ed3072d48', 'Pay', 1798688315.0336213, 1798688315.0344663, NULL, 7, 1, 53, 21, false);
INSERT INTO stepwell_journal.runs OVERRIDING SYSTEM VALUE VALUES (5, '6b7563d1605c4116', 'paused', 'cashier', 'by-step', '6ddf5e95f483595a', 'ana', '6b7563d1605c4116', 'Pay', 1798688315.0359294, 1798688315.0418081, NULL, 8, 1, 53, 21, false);
INSERT INTO stepwell_journal.runs OVERRIDING SYSTEM VALUE VALUES (6, 'original', 'paused', 'day', 'workflow', '', 'ana', 'original', '2', 1798688314.9489915, 1798688315.0353749, NULL, 52, 7, 13333, 126, false);
INSERT INTO stepwell_journal.runs OVERRIDING SYSTEM VALUE VALUES (7, '6ddf5e95f483595a', 'paused', 'day', 'workflow', '', 'ana', '6ddf5e95f483595a', '2', 1798688314.9512997, 1798688315.0526614, NULL, 55, 7, 13333, 126, false);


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



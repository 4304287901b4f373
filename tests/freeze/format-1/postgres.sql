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

INSERT INTO stepwell_journal.boots VALUES ('2026-12-25 15:12:00.0579+00', '2026-12-25 15:12:05.338605+00');


--
-- Data for Name: events; Type: TABLE DATA; Schema: stepwell_journal; Owner: -
--

INSERT INTO stepwell_journal.events VALUES (1, 1, 1798211516.9177957, 2980361332504114632, 'run_started', '{"agent":"clerk","conversation":"3703d6bd914f68c2","parent":"original","owner":"ana","call_id":"call_9d7f3b5dd4c54e2dc9731cbd","metadata":{"plan":"pro"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 2, 1798211516.9179204, 2980361332504114632, 'configured', '{"model":"by-step","fingerprint":"e07742c5170d218d","tools":[{"name":"pay","description":"","parameters":{"type":"object","properties":{"amount":{"type":"integer"}},"required":["amount"]}},{"name":"send","description":"","parameters":{"type":"object","properties":{}}},{"name":"research","description":"","parameters":{"type":"object","properties":{"topic":{"type":"string"}},"required":["topic"]}}],"reference":{"agent":"program.py:clerk"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 3, 1798211516.9179244, 2980361332504114632, 'prompt', '{"text":"Work","attachments":[{"media_type":"image/png","base64":"iVBORw=="}]}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 4, 1798211516.918032, 2980361332504114632, 'request', '{"messages":[[1,1]],"hash":"791affdc8fe692f7"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 5, 1798211516.918733, 2980361332504114632, 'request_failed', '{"error":"busy","kind":"unavailable","retry_in":0}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 6, 1798211516.918799, 2980361332504114632, 'request', '{"messages":[[1,1]],"hash":"791affdc8fe692f7"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 7, 1798211516.9191213, 2980361332504114632, 'request_failed', '{"error":"no key","kind":"refused"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 8, 1798211516.9191642, 2980361332504114632, 'run_failed', '{"error":"no key","kind":"refused"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 9, 1798211516.9527392, 2980361332504114632, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 10, 1798211516.9628592, 2980361332504114632, 'request', '{"messages":[[1,1]],"hash":"791affdc8fe692f7"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 11, 1798211516.9634025, 2980361332504114632, 'reply', '{"calls":[{"name":"pay","arguments":{"amount":1},"id":"call_2bdd4ef3d955300fa0de8a90"}],"model":"by-step","tokens":{"model":"by-step","input":1324,"output":21,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 12, 1798211516.9635587, 2980361332504114632, 'approval_requested', '{"call_id":"call_2bdd4ef3d955300fa0de8a90","schema":"19efb0c8f4def9da"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 13, 1798211516.9635952, 2980361332504114632, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 14, 1798211516.9665856, 2980361332504114632, 'decision', '{"call_id":"call_2bdd4ef3d955300fa0de8a90","verdict":"approve","by":"ana","attempt":0}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 15, 1798211517.0097253, 2980361332504114632, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 16, 1798211517.0103934, 2980361332504114632, 'call_started', '{"call_id":"call_2bdd4ef3d955300fa0de8a90","name":"pay","effect":"write"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 17, 1798211517.0290306, 2980361332504114632, 'call_progress', '{"call_id":"call_2bdd4ef3d955300fa0de8a90","text":"paying","data":{"amount":1}}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 18, 1798211517.0290713, 2980361332504114632, 'logged', '{"value":{"amount":1},"label":"audit"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 19, 1798211517.0297446, 2980361332504114632, 'call_finished', '{"call_id":"call_2bdd4ef3d955300fa0de8a90","$blobs":{"text":"fbad6d7d01bf47146e2d3f8140113ed6ba510f18ead26fda7152632213e74e5b"}}', '{fbad6d7d01bf47146e2d3f8140113ed6ba510f18ead26fda7152632213e74e5b}');
INSERT INTO stepwell_journal.events VALUES (1, 20, 1798211517.029936, 2980361332504114632, 'request', '{"messages":[[1,3]],"hash":"59ea27f4e97d7669"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 21, 1798211517.0307765, 2980361332504114632, 'reply', '{"calls":[{"name":"send","id":"call_59433116b647a8b125a702dd"}],"model":"by-step","tokens":{"model":"by-step","input":4529,"output":18,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 22, 1798211517.0308948, 2980361332504114632, 'call_started', '{"call_id":"call_59433116b647a8b125a702dd","name":"send","effect":"write"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 23, 1798211517.0453222, 2980361332504114632, 'call_lost', '{"call_id":"call_59433116b647a8b125a702dd","cause":"OutcomeUnknown: the line went dead"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 24, 1798211517.045383, 2980361332504114632, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 25, 1798211517.0485718, 2980361332504114632, 'decision', '{"call_id":"call_59433116b647a8b125a702dd","verdict":"result","text":"Ben","attempt":1}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 26, 1798211517.0905027, 2980361332504114632, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 27, 1798211517.0909433, 2980361332504114632, 'call_finished', '{"call_id":"call_59433116b647a8b125a702dd","text":"Ben"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 28, 1798211517.0910902, 2980361332504114632, 'request', '{"messages":[[1,5]],"hash":"a6f78ae8c4d38fc9"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 29, 1798211517.0913758, 2980361332504114632, 'reply', '{"calls":[{"name":"research","arguments":{"topic":"tea"},"id":"call_22bd0baab37c68767532c191"}],"model":"by-step","tokens":{"model":"by-step","input":4556,"output":23,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 30, 1798211517.0914493, 2980361332504114632, 'call_started', '{"call_id":"call_22bd0baab37c68767532c191","name":"research","effect":"read"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 31, 1798211517.097871, 2980361332504114632, 'subtask_opened', '{"call_id":"call_22bd0baab37c68767532c191","text":"Research tea."}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 32, 1798211517.0979905, 2980361332504114632, 'request', '{"messages":[[7,7]],"hash":"d1f0c4305ad8ae0e"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 33, 1798211517.0982714, 2980361332504114632, 'reply', '{"text":"Found.","reasoning":"Thought.","model":"by-step","tokens":{"model":"by-step","input":127,"output":15,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 34, 1798211517.0983117, 2980361332504114632, 'call_finished', '{"call_id":"call_22bd0baab37c68767532c191","text":"Found."}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 35, 1798211517.098634, 2980361332504114632, 'compressed', '{"strategy":"keep_last","kept":[[1,1],[6,6],[9,9]],"compressed":[[2,5]],"metadata":{"messages":2}}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 36, 1798211517.0986702, 2980361332504114632, 'request', '{"messages":[[1,1],[6,6],[9,9]],"hash":"a42d33f3e22a2385"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 37, 1798211517.0988815, 2980361332504114632, 'reply', '{"text":"wrong","reasoning":"Thought.","model":"by-step","tokens":{"model":"by-step","input":1357,"output":14,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 38, 1798211517.1013503, 2980361332504114632, 'checked', '{"grader":"is_right","passed":false}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 39, 1798211517.1013625, 2980361332504114632, 'feedback', '{"text":"That answer was not accepted."}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 40, 1798211517.1014705, 2980361332504114632, 'request', '{"messages":[[1,1],[6,6],[9,9],[11,12]],"hash":"2eeec96157071ff1"}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 41, 1798211517.1017184, 2980361332504114632, 'reply', '{"text":"right","reasoning":"Thought.","model":"by-step","tokens":{"model":"by-step","input":1387,"output":14,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 42, 1798211517.1022081, 2980361332504114632, 'checked', '{"grader":"is_right","passed":true}', NULL);
INSERT INTO stepwell_journal.events VALUES (1, 43, 1798211517.102219, 2980361332504114632, 'run_finished', '{"output":"right"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 1, 1798211516.9272807, 2516767705082554375, 'run_started', '{"agent":"clerk","conversation":"c52e4101e7518e5d","parent":"72b82365467658db","owner":"ana","call_id":"call_7c20e70b5359e064b6fce1c9","metadata":{"plan":"pro"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 2, 1798211516.9274054, 2516767705082554375, 'configured', '{"model":"by-step","fingerprint":"e07742c5170d218d","tools":[{"name":"pay","description":"","parameters":{"type":"object","properties":{"amount":{"type":"integer"}},"required":["amount"]}},{"name":"send","description":"","parameters":{"type":"object","properties":{}}},{"name":"research","description":"","parameters":{"type":"object","properties":{"topic":{"type":"string"}},"required":["topic"]}}],"reference":{"agent":"program.py:clerk"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 3, 1798211516.9274094, 2516767705082554375, 'prompt', '{"text":"Work","attachments":[{"media_type":"image/png","base64":"iVBORw=="}]}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 4, 1798211516.927517, 2516767705082554375, 'request', '{"messages":[[1,1]],"hash":"791affdc8fe692f7"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 5, 1798211516.928218, 2516767705082554375, 'request_failed', '{"error":"busy","kind":"unavailable","retry_in":0}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 6, 1798211516.928284, 2516767705082554375, 'request', '{"messages":[[1,1]],"hash":"791affdc8fe692f7"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 7, 1798211516.9286063, 2516767705082554375, 'request_failed', '{"error":"no key","kind":"refused"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 8, 1798211516.9286492, 2516767705082554375, 'run_failed', '{"error":"no key","kind":"refused"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 9, 1798211516.9622242, 2516767705082554375, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 10, 1798211516.9723442, 2516767705082554375, 'request', '{"messages":[[1,1]],"hash":"791affdc8fe692f7"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 11, 1798211516.9728875, 2516767705082554375, 'reply', '{"calls":[{"name":"pay","arguments":{"amount":1},"id":"call_45573f6511a92df39214239c"}],"model":"by-step","tokens":{"model":"by-step","input":1324,"output":21,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 12, 1798211516.9730437, 2516767705082554375, 'approval_requested', '{"call_id":"call_45573f6511a92df39214239c","schema":"19efb0c8f4def9da"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 13, 1798211516.9730802, 2516767705082554375, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 14, 1798211516.9760706, 2516767705082554375, 'decision', '{"call_id":"call_45573f6511a92df39214239c","verdict":"approve","by":"ana","attempt":0}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 15, 1798211517.0192103, 2516767705082554375, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 16, 1798211517.0198784, 2516767705082554375, 'call_started', '{"call_id":"call_45573f6511a92df39214239c","name":"pay","effect":"write"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 17, 1798211517.0385156, 2516767705082554375, 'call_progress', '{"call_id":"call_45573f6511a92df39214239c","text":"paying","data":{"amount":1}}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 18, 1798211517.0385563, 2516767705082554375, 'logged', '{"value":{"amount":1},"label":"audit"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 19, 1798211517.0392296, 2516767705082554375, 'call_finished', '{"call_id":"call_45573f6511a92df39214239c","$blobs":{"text":"fbad6d7d01bf47146e2d3f8140113ed6ba510f18ead26fda7152632213e74e5b"}}', '{fbad6d7d01bf47146e2d3f8140113ed6ba510f18ead26fda7152632213e74e5b}');
INSERT INTO stepwell_journal.events VALUES (2, 20, 1798211517.039421, 2516767705082554375, 'request', '{"messages":[[1,3]],"hash":"59ea27f4e97d7669"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 21, 1798211517.0402615, 2516767705082554375, 'reply', '{"calls":[{"name":"send","id":"call_ad95d9557eb8181d7f638a58"}],"model":"by-step","tokens":{"model":"by-step","input":4529,"output":18,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 22, 1798211517.0403798, 2516767705082554375, 'call_started', '{"call_id":"call_ad95d9557eb8181d7f638a58","name":"send","effect":"write"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 23, 1798211517.0548072, 2516767705082554375, 'call_lost', '{"call_id":"call_ad95d9557eb8181d7f638a58","cause":"OutcomeUnknown: the line went dead"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 24, 1798211517.054868, 2516767705082554375, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 25, 1798211517.0580568, 2516767705082554375, 'decision', '{"call_id":"call_ad95d9557eb8181d7f638a58","verdict":"result","text":"Ben","attempt":1}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 26, 1798211517.0999877, 2516767705082554375, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 27, 1798211517.1004283, 2516767705082554375, 'call_finished', '{"call_id":"call_ad95d9557eb8181d7f638a58","text":"Ben"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 28, 1798211517.1005752, 2516767705082554375, 'request', '{"messages":[[1,5]],"hash":"a6f78ae8c4d38fc9"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 29, 1798211517.1008608, 2516767705082554375, 'reply', '{"calls":[{"name":"research","arguments":{"topic":"tea"},"id":"call_9e699ff90f8acb9b143d70e8"}],"model":"by-step","tokens":{"model":"by-step","input":4556,"output":23,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 30, 1798211517.1009343, 2516767705082554375, 'call_started', '{"call_id":"call_9e699ff90f8acb9b143d70e8","name":"research","effect":"read"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 31, 1798211517.107356, 2516767705082554375, 'subtask_opened', '{"call_id":"call_9e699ff90f8acb9b143d70e8","text":"Research tea."}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 32, 1798211517.1074755, 2516767705082554375, 'request', '{"messages":[[7,7]],"hash":"d1f0c4305ad8ae0e"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 33, 1798211517.1077564, 2516767705082554375, 'reply', '{"text":"Found.","reasoning":"Thought.","model":"by-step","tokens":{"model":"by-step","input":127,"output":15,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 34, 1798211517.1077967, 2516767705082554375, 'call_finished', '{"call_id":"call_9e699ff90f8acb9b143d70e8","text":"Found."}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 35, 1798211517.108119, 2516767705082554375, 'compressed', '{"strategy":"keep_last","kept":[[1,1],[6,6],[9,9]],"compressed":[[2,5]],"metadata":{"messages":2}}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 36, 1798211517.1081553, 2516767705082554375, 'request', '{"messages":[[1,1],[6,6],[9,9]],"hash":"a42d33f3e22a2385"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 37, 1798211517.1083665, 2516767705082554375, 'reply', '{"text":"wrong","reasoning":"Thought.","model":"by-step","tokens":{"model":"by-step","input":1357,"output":14,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 38, 1798211517.1108353, 2516767705082554375, 'checked', '{"grader":"is_right","passed":false}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 39, 1798211517.1108475, 2516767705082554375, 'feedback', '{"text":"That answer was not accepted."}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 40, 1798211517.1109555, 2516767705082554375, 'request', '{"messages":[[1,1],[6,6],[9,9],[11,12]],"hash":"2eeec96157071ff1"}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 41, 1798211517.1112034, 2516767705082554375, 'reply', '{"text":"right","reasoning":"Thought.","model":"by-step","tokens":{"model":"by-step","input":1387,"output":14,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 42, 1798211517.1116931, 2516767705082554375, 'checked', '{"grader":"is_right","passed":true}', NULL);
INSERT INTO stepwell_journal.events VALUES (2, 43, 1798211517.111704, 2516767705082554375, 'run_finished', '{"output":"right"}', NULL);
INSERT INTO stepwell_journal.events VALUES (3, 1, 1798211517.2968035, 2820024338019874722, 'run_started', '{"agent":"cashier","conversation":"paused"}', NULL);
INSERT INTO stepwell_journal.events VALUES (3, 2, 1798211517.2969258, 2820024338019874722, 'configured', '{"model":"by-step","fingerprint":"1c04fe74bc4de3c1","tools":[{"name":"pay","description":"","parameters":{"type":"object","properties":{"amount":{"type":"integer"}},"required":["amount"]}}],"reference":{"agent":"program.py:cashier"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (3, 3, 1798211517.2969298, 2820024338019874722, 'prompt', '{"text":"Pay"}', NULL);
INSERT INTO stepwell_journal.events VALUES (3, 4, 1798211517.2970147, 2820024338019874722, 'request', '{"messages":[[1,1]],"hash":"a61401e7aa4c4c36"}', NULL);
INSERT INTO stepwell_journal.events VALUES (3, 5, 1798211517.2974775, 2820024338019874722, 'reply', '{"calls":[{"name":"pay","arguments":{"amount":3},"id":"call_b42ab04aeda24fb150deedc8"}],"model":"by-step","tokens":{"model":"by-step","input":53,"output":21,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (3, 6, 1798211517.2975662, 2820024338019874722, 'approval_requested', '{"call_id":"call_b42ab04aeda24fb150deedc8","schema":"19efb0c8f4def9da"}', NULL);
INSERT INTO stepwell_journal.events VALUES (3, 7, 1798211517.297593, 2820024338019874722, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (4, 1, 1798211517.1957154, 1030294618374909118, 'run_started', '{"agent":"cashier","conversation":"90de88b5aa279775","parent":"original","owner":"ana","call_id":"call_2e9fadcf36217ecb6319ab0b","metadata":{"plan":"pro"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (4, 2, 1798211517.1958172, 1030294618374909118, 'configured', '{"model":"by-step","fingerprint":"1c04fe74bc4de3c1","tools":[{"name":"pay","description":"","parameters":{"type":"object","properties":{"amount":{"type":"integer"}},"required":["amount"]}}],"reference":{"agent":"program.py:cashier"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (4, 3, 1798211517.195821, 1030294618374909118, 'prompt', '{"text":"Pay"}', NULL);
INSERT INTO stepwell_journal.events VALUES (4, 4, 1798211517.1958988, 1030294618374909118, 'request', '{"messages":[[1,1]],"hash":"a61401e7aa4c4c36"}', NULL);
INSERT INTO stepwell_journal.events VALUES (4, 5, 1798211517.1963308, 1030294618374909118, 'reply', '{"calls":[{"name":"pay","arguments":{"amount":3},"id":"call_b998f14ec0032a9fe7feead8"}],"model":"by-step","tokens":{"model":"by-step","input":53,"output":21,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (4, 6, 1798211517.1964226, 1030294618374909118, 'approval_requested', '{"call_id":"call_b998f14ec0032a9fe7feead8","schema":"19efb0c8f4def9da"}', NULL);
INSERT INTO stepwell_journal.events VALUES (4, 7, 1798211517.1964524, 1030294618374909118, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (5, 1, 1798211517.2052004, 396289813604065358, 'run_started', '{"agent":"cashier","conversation":"de526ced93b3d340","parent":"72b82365467658db","owner":"ana","call_id":"call_8e1a48234817818eed7149f8","metadata":{"plan":"pro"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (5, 2, 1798211517.2053022, 396289813604065358, 'configured', '{"model":"by-step","fingerprint":"1c04fe74bc4de3c1","tools":[{"name":"pay","description":"","parameters":{"type":"object","properties":{"amount":{"type":"integer"}},"required":["amount"]}}],"reference":{"agent":"program.py:cashier"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (5, 3, 1798211517.205306, 396289813604065358, 'prompt', '{"text":"Pay"}', NULL);
INSERT INTO stepwell_journal.events VALUES (5, 4, 1798211517.2053838, 396289813604065358, 'request', '{"messages":[[1,1]],"hash":"a61401e7aa4c4c36"}', NULL);
INSERT INTO stepwell_journal.events VALUES (5, 5, 1798211517.2058158, 396289813604065358, 'reply', '{"calls":[{"name":"pay","arguments":{"amount":3},"id":"call_70e59bd0a66b56cac7d91471"}],"model":"by-step","tokens":{"model":"by-step","input":53,"output":21,"estimated":true}}', NULL);
INSERT INTO stepwell_journal.events VALUES (5, 6, 1798211517.2059076, 396289813604065358, 'approval_requested', '{"call_id":"call_70e59bd0a66b56cac7d91471","schema":"19efb0c8f4def9da"}', NULL);
INSERT INTO stepwell_journal.events VALUES (5, 7, 1798211517.2059374, 396289813604065358, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (5, 8, 1798211517.2086346, 396289813604065358, 'forked', '{"source":"90de88b5aa279775"}', NULL);
INSERT INTO stepwell_journal.events VALUES (5, 9, 1798211517.2518115, 396289813604065358, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (5, 10, 1798211517.252233, 396289813604065358, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 1, 1798211516.8675537, 6428014910336206008, 'run_started', '{"agent":"day","conversation":"original","owner":"ana","metadata":{"plan":"pro"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 2, 1798211516.8678122, 6428014910336206008, 'configured', '{"model":"workflow","fingerprint":"a6c61daeb9353e9a","tools":[{"name":"final_result","description":"Give your final answer by calling this tool. It ends the task.","parameters":{"type":"object","properties":{"response":{"type":"array","items":{"type":"string"}}},"required":["response"]}}],"reference":{"agent":"program.py:day"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 3, 1798211516.8678193, 6428014910336206008, 'prompt', '{"text":"2"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 4, 1798211516.8678465, 6428014910336206008, 'run_queued', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 5, 1798211516.8864105, 6428014910336206008, 'run_cancelled', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 6, 1798211516.8873408, 6428014910336206008, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 7, 1798211516.8964279, 6428014910336206008, 'step', '{"key":"1","call":{"name":"look","arguments":{"name":"ghost"},"id":"call_534bc72c5b01fab5067f1c35"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 8, 1798211516.8965702, 6428014910336206008, 'call_started', '{"call_id":"call_534bc72c5b01fab5067f1c35","name":"look","effect":"read"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 9, 1798211516.8976557, 6428014910336206008, 'call_finished', '{"call_id":"call_534bc72c5b01fab5067f1c35","text":"KeyError: ''ghost''","outcome":"error","raised":{"classes":["builtins:KeyError","builtins:LookupError","builtins:Exception"],"message":"''ghost''","args":["ghost"],"attributes":{}}}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 10, 1798211516.899262, 6428014910336206008, 'step', '{"key":"2","call":{"name":"workflow.sleep","arguments":{"seconds":0},"id":"call_031ec0afab7c3ae4567d5de2"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 11, 1798211516.8992908, 6428014910336206008, 'step', '{"key":"3","call":{"name":"workflow.sleep","arguments":{"seconds":9999},"id":"call_8e3ef1442e981d4a8c17fb48"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 12, 1798211516.8993528, 6428014910336206008, 'call_finished', '{"call_id":"call_031ec0afab7c3ae4567d5de2","text":"null","is_json":true}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 13, 1798211516.899932, 6428014910336206008, 'step_dropped', '{"key":"3"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 14, 1798211516.899967, 6428014910336206008, 'step', '{"key":"4","call":{"name":"clerk","arguments":{"prompt":"Work","files":[""]},"id":"call_9d7f3b5dd4c54e2dc9731cbd"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 15, 1798211516.9000154, 6428014910336206008, 'call_started', '{"call_id":"call_9d7f3b5dd4c54e2dc9731cbd","name":"clerk","effect":"idempotent"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 16, 1798211516.9094522, 6428014910336206008, 'call_finished', '{"call_id":"call_8e3ef1442e981d4a8c17fb48","text":"The workflow went on without it.","outcome":"skipped"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 17, 1798211516.9232652, 6428014910336206008, 'child_stopped', '{"call_id":"call_9d7f3b5dd4c54e2dc9731cbd","child":"3703d6bd914f68c2","status":"failed","error":"no key","kind":"refused"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 18, 1798211516.9234638, 6428014910336206008, 'run_failed', '{"error":"clerk (run 3703d6bd914f68c2): no key","kind":"refused"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 19, 1798211516.9247012, 6428014910336206008, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 20, 1798211516.9350271, 6428014910336206008, 'call_started', '{"call_id":"call_9d7f3b5dd4c54e2dc9731cbd","name":"clerk","effect":"idempotent"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 21, 1798211516.9640577, 6428014910336206008, 'child_stopped', '{"call_id":"call_9d7f3b5dd4c54e2dc9731cbd","child":"3703d6bd914f68c2","status":"paused","spent":[{"model":"by-step","input":1324,"output":21,"estimated":true}],"pending":[{"id":"call_2bdd4ef3d955300fa0de8a90","name":"pay","arguments":{"amount":1},"reason":"approval"}]}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 22, 1798211516.9645298, 6428014910336206008, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 23, 1798211516.9661384, 6428014910336206008, 'run_paused', '{"wake_at":1798211516.966136}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 24, 1798211516.9824584, 6428014910336206008, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 25, 1798211516.984419, 6428014910336206008, 'call_started', '{"call_id":"call_9d7f3b5dd4c54e2dc9731cbd","name":"clerk","effect":"idempotent"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 26, 1798211517.0458827, 6428014910336206008, 'child_stopped', '{"call_id":"call_9d7f3b5dd4c54e2dc9731cbd","child":"3703d6bd914f68c2","status":"paused","spent":[{"model":"by-step","input":4529,"output":18,"estimated":true}],"pending":[{"id":"call_59433116b647a8b125a702dd","name":"send","arguments":{},"reason":"unknown","detail":"OutcomeUnknown: the line went dead","attempt":1}]}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 27, 1798211517.0462005, 6428014910336206008, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 28, 1798211517.0479558, 6428014910336206008, 'run_paused', '{"wake_at":1798211517.0479536}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 29, 1798211517.070562, 6428014910336206008, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 30, 1798211517.07265, 6428014910336206008, 'call_started', '{"call_id":"call_9d7f3b5dd4c54e2dc9731cbd","name":"clerk","effect":"idempotent"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 31, 1798211517.1025064, 6428014910336206008, 'child_stopped', '{"call_id":"call_9d7f3b5dd4c54e2dc9731cbd","child":"3703d6bd914f68c2","status":"finished","spent":[{"model":"by-step","input":4556,"output":23,"estimated":true},{"model":"by-step","input":127,"output":15,"estimated":true},{"model":"by-step","input":1357,"output":14,"estimated":true},{"model":"by-step","input":1387,"output":14,"estimated":true}]}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 32, 1798211517.1025298, 6428014910336206008, 'call_finished', '{"call_id":"call_9d7f3b5dd4c54e2dc9731cbd","text":"right"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 33, 1798211517.1047797, 6428014910336206008, 'step', '{"key":"5","call":{"name":"pay","arguments":{"amount":2},"id":"call_d405c419cd785c735d543ff3"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 34, 1798211517.1048555, 6428014910336206008, 'approval_requested', '{"call_id":"call_d405c419cd785c735d543ff3","schema":"19efb0c8f4def9da"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 35, 1798211517.1178293, 6428014910336206008, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 36, 1798211517.1191864, 6428014910336206008, 'decision', '{"call_id":"call_d405c419cd785c735d543ff3","verdict":"approve","by":"ana","attempt":0}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 37, 1798211517.1304214, 6428014910336206008, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 38, 1798211517.1390471, 6428014910336206008, 'call_started', '{"call_id":"call_d405c419cd785c735d543ff3","name":"pay","effect":"write"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 39, 1798211517.150538, 6428014910336206008, 'call_progress', '{"call_id":"call_d405c419cd785c735d543ff3","text":"paying","data":{"amount":2}}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 40, 1798211517.150579, 6428014910336206008, 'logged', '{"value":{"amount":2},"label":"audit"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 41, 1798211517.1510792, 6428014910336206008, 'call_finished', '{"call_id":"call_d405c419cd785c735d543ff3","is_json":true,"$blobs":{"text":"f7994a7065807c963bf1fd21174b71578881d4e6459094a4ab181c78c50a6fc7"}}', '{f7994a7065807c963bf1fd21174b71578881d4e6459094a4ab181c78c50a6fc7}');
INSERT INTO stepwell_journal.events VALUES (6, 42, 1798211517.1518285, 6428014910336206008, 'step', '{"key":"6","call":{"name":"workflow.ask","arguments":{"question":"Who?"},"id":"call_e7e1513867b936093eace01d"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 43, 1798211517.1518738, 6428014910336206008, 'input_requested', '{"call_id":"call_e7e1513867b936093eace01d"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 44, 1798211517.1521492, 6428014910336206008, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 45, 1798211517.157814, 6428014910336206008, 'decision', '{"call_id":"call_e7e1513867b936093eace01d","verdict":"result","text":"Ben","attempt":0,"screened":true}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 46, 1798211517.1755679, 6428014910336206008, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 47, 1798211517.182903, 6428014910336206008, 'call_finished', '{"call_id":"call_e7e1513867b936093eace01d","text":"Ben"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 48, 1798211517.1831555, 6428014910336206008, 'step', '{"key":"7","call":{"name":"cashier","arguments":{"prompt":"Pay"},"id":"call_2e9fadcf36217ecb6319ab0b"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 49, 1798211517.1831849, 6428014910336206008, 'call_started', '{"call_id":"call_2e9fadcf36217ecb6319ab0b","name":"cashier","effect":"idempotent"}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 50, 1798211517.1967816, 6428014910336206008, 'child_stopped', '{"call_id":"call_2e9fadcf36217ecb6319ab0b","child":"90de88b5aa279775","status":"paused","spent":[{"model":"by-step","input":53,"output":21,"estimated":true}],"pending":[{"id":"call_b998f14ec0032a9fe7feead8","name":"pay","arguments":{"amount":3},"reason":"approval"}]}', NULL);
INSERT INTO stepwell_journal.events VALUES (6, 51, 1798211517.1970646, 6428014910336206008, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 1, 1798211516.8770387, 3633042598398464786, 'run_started', '{"agent":"day","conversation":"72b82365467658db","owner":"ana","metadata":{"plan":"pro"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 2, 1798211516.8772972, 3633042598398464786, 'configured', '{"model":"workflow","fingerprint":"a6c61daeb9353e9a","tools":[{"name":"final_result","description":"Give your final answer by calling this tool. It ends the task.","parameters":{"type":"object","properties":{"response":{"type":"array","items":{"type":"string"}}},"required":["response"]}}],"reference":{"agent":"program.py:day"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 3, 1798211516.8773043, 3633042598398464786, 'prompt', '{"text":"2"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 4, 1798211516.8773315, 3633042598398464786, 'run_queued', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 5, 1798211516.8958955, 3633042598398464786, 'run_cancelled', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 6, 1798211516.8968258, 3633042598398464786, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 7, 1798211516.9059129, 3633042598398464786, 'step', '{"key":"1","call":{"name":"look","arguments":{"name":"ghost"},"id":"call_867f77e8865027e72d8a8eb1"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 8, 1798211516.9060552, 3633042598398464786, 'call_started', '{"call_id":"call_867f77e8865027e72d8a8eb1","name":"look","effect":"read"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 9, 1798211516.9071407, 3633042598398464786, 'call_finished', '{"call_id":"call_867f77e8865027e72d8a8eb1","text":"KeyError: ''ghost''","outcome":"error","raised":{"classes":["builtins:KeyError","builtins:LookupError","builtins:Exception"],"message":"''ghost''","args":["ghost"],"attributes":{}}}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 10, 1798211516.908747, 3633042598398464786, 'step', '{"key":"2","call":{"name":"workflow.sleep","arguments":{"seconds":0},"id":"call_fea66972f162b3c1a037ed4b"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 11, 1798211516.9087758, 3633042598398464786, 'step', '{"key":"3","call":{"name":"workflow.sleep","arguments":{"seconds":9999},"id":"call_904a72948839596222de3179"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 12, 1798211516.9088378, 3633042598398464786, 'call_finished', '{"call_id":"call_fea66972f162b3c1a037ed4b","text":"null","is_json":true}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 13, 1798211516.909417, 3633042598398464786, 'step_dropped', '{"key":"3"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 14, 1798211516.909452, 3633042598398464786, 'step', '{"key":"4","call":{"name":"clerk","arguments":{"prompt":"Work","files":[""]},"id":"call_7c20e70b5359e064b6fce1c9"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 15, 1798211516.9095004, 3633042598398464786, 'call_started', '{"call_id":"call_7c20e70b5359e064b6fce1c9","name":"clerk","effect":"idempotent"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 16, 1798211516.9189372, 3633042598398464786, 'call_finished', '{"call_id":"call_904a72948839596222de3179","text":"The workflow went on without it.","outcome":"skipped"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 17, 1798211516.9327502, 3633042598398464786, 'child_stopped', '{"call_id":"call_7c20e70b5359e064b6fce1c9","child":"c52e4101e7518e5d","status":"failed","error":"no key","kind":"refused"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 18, 1798211516.9329488, 3633042598398464786, 'run_failed', '{"error":"clerk (run 3703d6bd914f68c2): no key","kind":"refused"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 19, 1798211516.9341862, 3633042598398464786, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 20, 1798211516.9445121, 3633042598398464786, 'call_started', '{"call_id":"call_7c20e70b5359e064b6fce1c9","name":"clerk","effect":"idempotent"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 21, 1798211516.9735427, 3633042598398464786, 'child_stopped', '{"call_id":"call_7c20e70b5359e064b6fce1c9","child":"c52e4101e7518e5d","status":"paused","spent":[{"model":"by-step","input":1324,"output":21,"estimated":true}],"pending":[{"id":"call_45573f6511a92df39214239c","name":"pay","arguments":{"amount":1},"reason":"approval"}]}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 22, 1798211516.9740148, 3633042598398464786, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 23, 1798211516.9756234, 3633042598398464786, 'run_paused', '{"wake_at":1798211516.966136}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 24, 1798211516.9919434, 3633042598398464786, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 25, 1798211516.993904, 3633042598398464786, 'call_started', '{"call_id":"call_7c20e70b5359e064b6fce1c9","name":"clerk","effect":"idempotent"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 26, 1798211517.0553677, 3633042598398464786, 'child_stopped', '{"call_id":"call_7c20e70b5359e064b6fce1c9","child":"c52e4101e7518e5d","status":"paused","spent":[{"model":"by-step","input":4529,"output":18,"estimated":true}],"pending":[{"id":"call_ad95d9557eb8181d7f638a58","name":"send","arguments":{},"reason":"unknown","detail":"OutcomeUnknown: the line went dead","attempt":1}]}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 27, 1798211517.0556855, 3633042598398464786, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 28, 1798211517.0574408, 3633042598398464786, 'run_paused', '{"wake_at":1798211517.0479536}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 29, 1798211517.080047, 3633042598398464786, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 30, 1798211517.082135, 3633042598398464786, 'call_started', '{"call_id":"call_7c20e70b5359e064b6fce1c9","name":"clerk","effect":"idempotent"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 31, 1798211517.1119914, 3633042598398464786, 'child_stopped', '{"call_id":"call_7c20e70b5359e064b6fce1c9","child":"c52e4101e7518e5d","status":"finished","spent":[{"model":"by-step","input":4556,"output":23,"estimated":true},{"model":"by-step","input":127,"output":15,"estimated":true},{"model":"by-step","input":1357,"output":14,"estimated":true},{"model":"by-step","input":1387,"output":14,"estimated":true}]}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 32, 1798211517.1120148, 3633042598398464786, 'call_finished', '{"call_id":"call_7c20e70b5359e064b6fce1c9","text":"right"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 33, 1798211517.1142647, 3633042598398464786, 'step', '{"key":"5","call":{"name":"pay","arguments":{"amount":2},"id":"call_9c7fe6869c95429c732146db"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 34, 1798211517.1143405, 3633042598398464786, 'approval_requested', '{"call_id":"call_9c7fe6869c95429c732146db","schema":"19efb0c8f4def9da"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 35, 1798211517.1273143, 3633042598398464786, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 36, 1798211517.1286714, 3633042598398464786, 'decision', '{"call_id":"call_9c7fe6869c95429c732146db","verdict":"approve","by":"ana","attempt":0}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 37, 1798211517.1399064, 3633042598398464786, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 38, 1798211517.1485322, 3633042598398464786, 'call_started', '{"call_id":"call_9c7fe6869c95429c732146db","name":"pay","effect":"write"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 39, 1798211517.160023, 3633042598398464786, 'call_progress', '{"call_id":"call_9c7fe6869c95429c732146db","text":"paying","data":{"amount":2}}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 40, 1798211517.160064, 3633042598398464786, 'logged', '{"value":{"amount":2},"label":"audit"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 41, 1798211517.1605642, 3633042598398464786, 'call_finished', '{"call_id":"call_9c7fe6869c95429c732146db","is_json":true,"$blobs":{"text":"f7994a7065807c963bf1fd21174b71578881d4e6459094a4ab181c78c50a6fc7"}}', '{f7994a7065807c963bf1fd21174b71578881d4e6459094a4ab181c78c50a6fc7}');
INSERT INTO stepwell_journal.events VALUES (7, 42, 1798211517.1613135, 3633042598398464786, 'step', '{"key":"6","call":{"name":"workflow.ask","arguments":{"question":"Who?"},"id":"call_a9d2fb855a0c116b3a93166b"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 43, 1798211517.1613588, 3633042598398464786, 'input_requested', '{"call_id":"call_a9d2fb855a0c116b3a93166b"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 44, 1798211517.1616342, 3633042598398464786, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 45, 1798211517.167299, 3633042598398464786, 'decision', '{"call_id":"call_a9d2fb855a0c116b3a93166b","verdict":"result","text":"Ben","attempt":0,"screened":true}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 46, 1798211517.1850529, 3633042598398464786, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 47, 1798211517.192388, 3633042598398464786, 'call_finished', '{"call_id":"call_a9d2fb855a0c116b3a93166b","text":"Ben"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 48, 1798211517.1926405, 3633042598398464786, 'step', '{"key":"7","call":{"name":"cashier","arguments":{"prompt":"Pay"},"id":"call_8e1a48234817818eed7149f8"}}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 49, 1798211517.1926699, 3633042598398464786, 'call_started', '{"call_id":"call_8e1a48234817818eed7149f8","name":"cashier","effect":"idempotent"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 50, 1798211517.2062666, 3633042598398464786, 'child_stopped', '{"call_id":"call_8e1a48234817818eed7149f8","child":"de526ced93b3d340","status":"paused","spent":[{"model":"by-step","input":53,"output":21,"estimated":true}],"pending":[{"id":"call_70e59bd0a66b56cac7d91471","name":"pay","arguments":{"amount":3},"reason":"approval"}]}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 51, 1798211517.2065496, 3633042598398464786, 'run_paused', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 52, 1798211517.208074, 3633042598398464786, 'forked', '{"source":"original"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 53, 1798211517.2254956, 3633042598398464786, 'run_resumed', '{}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 54, 1798211517.228281, 3633042598398464786, 'call_started', '{"call_id":"call_8e1a48234817818eed7149f8","name":"cashier","effect":"idempotent"}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 55, 1798211517.2525146, 3633042598398464786, 'child_stopped', '{"call_id":"call_8e1a48234817818eed7149f8","child":"de526ced93b3d340","status":"paused","pending":[{"id":"call_70e59bd0a66b56cac7d91471","name":"pay","arguments":{"amount":3},"reason":"approval"}]}', NULL);
INSERT INTO stepwell_journal.events VALUES (7, 56, 1798211517.2528853, 3633042598398464786, 'run_paused', '{}', NULL);


--
-- Data for Name: holds; Type: TABLE DATA; Schema: stepwell_journal; Owner: -
--



--
-- Data for Name: runs; Type: TABLE DATA; Schema: stepwell_journal; Owner: -
--

INSERT INTO stepwell_journal.runs OVERRIDING SYSTEM VALUE VALUES (1, '3703d6bd914f68c2', 'finished', 'clerk', 'by-step', 'original', 'ana', '3703d6bd914f68c2', 'Work', 1798211516.9177957, 1798211517.102219, NULL, 43, 6, 13280, 105, false);
INSERT INTO stepwell_journal.runs OVERRIDING SYSTEM VALUE VALUES (2, 'c52e4101e7518e5d', 'finished', 'clerk', 'by-step', '72b82365467658db', 'ana', 'c52e4101e7518e5d', 'Work', 1798211516.9272807, 1798211517.111704, NULL, 43, 6, 13280, 105, false);
INSERT INTO stepwell_journal.runs OVERRIDING SYSTEM VALUE VALUES (3, 'paused', 'paused', 'cashier', 'by-step', '', '', 'paused', 'Pay', 1798211517.2968035, 1798211517.297593, NULL, 7, 1, 53, 21, false);
INSERT INTO stepwell_journal.runs OVERRIDING SYSTEM VALUE VALUES (4, '90de88b5aa279775', 'paused', 'cashier', 'by-step', 'original', 'ana', '90de88b5aa279775', 'Pay', 1798211517.1957154, 1798211517.1964524, NULL, 7, 1, 53, 21, false);
INSERT INTO stepwell_journal.runs OVERRIDING SYSTEM VALUE VALUES (5, 'de526ced93b3d340', 'paused', 'cashier', 'by-step', '72b82365467658db', 'ana', 'de526ced93b3d340', 'Pay', 1798211517.2052004, 1798211517.252233, NULL, 10, 1, 53, 21, false);
INSERT INTO stepwell_journal.runs OVERRIDING SYSTEM VALUE VALUES (6, 'original', 'paused', 'day', 'workflow', '', 'ana', 'original', '2', 1798211516.8675537, 1798211517.1970646, NULL, 51, 7, 13333, 126, false);
INSERT INTO stepwell_journal.runs OVERRIDING SYSTEM VALUE VALUES (7, '72b82365467658db', 'paused', 'day', 'workflow', '', 'ana', '72b82365467658db', '2', 1798211516.8770387, 1798211517.2528853, NULL, 56, 7, 13333, 126, false);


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



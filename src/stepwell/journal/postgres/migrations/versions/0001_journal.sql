SET LOCAL search_path = stepwell_journal;

CREATE TABLE runs (
    key bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    id text COLLATE "C" NOT NULL UNIQUE,
    status text NOT NULL,
    agent text NOT NULL,
    model text NOT NULL,
    parent text COLLATE "C" NOT NULL,
    owner text COLLATE "C" NOT NULL,
    conversation text COLLATE "C" NOT NULL,
    title text NOT NULL,
    created float8 NOT NULL,
    updated float8 NOT NULL,
    wake_at float8,
    seq bigint NOT NULL,
    steps bigint NOT NULL,
    input_tokens bigint NOT NULL,
    output_tokens bigint NOT NULL,
    stop boolean NOT NULL DEFAULT false
);
CREATE INDEX runs_by_time ON runs (updated);
CREATE INDEX runs_by_parent ON runs (parent, updated);
CREATE INDEX runs_by_owner ON runs (left(owner, 200), updated);
CREATE INDEX runs_by_conversation ON runs (left(conversation, 200));
CREATE INDEX runs_by_status ON runs (status) WHERE status <> 'finished';
CREATE INDEX runs_by_wake ON runs (wake_at) WHERE wake_at IS NOT NULL;

CREATE TABLE events (
    run bigint NOT NULL,
    seq bigint NOT NULL,
    time float8 NOT NULL,
    write bigint NOT NULL,  -- random, for each append: by it a client knows its own when the answer was lost
    type text NOT NULL,
    body text NOT NULL,  -- JSON, but jsonb would refuse the escapes of NUL and of lone surrogates
    blobs text[],
    PRIMARY KEY (run, seq)
);

CREATE TABLE blobs (hash text COLLATE "C" PRIMARY KEY, body text NOT NULL);
CREATE TABLE blob_uses (run bigint, hash text COLLATE "C", PRIMARY KEY (run, hash));
CREATE INDEX blob_uses_by_hash ON blob_uses (hash);

CREATE TABLE holds (
    name text COLLATE "C" PRIMARY KEY,
    token bigint NOT NULL,
    holder bigint NOT NULL,  -- the advisory lock that its process keeps
    within bigint[] NOT NULL,  -- the tokens of the holds under which it was taken
    since timestamptz NOT NULL  -- when its process last connected, or took it
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000);

-- Unlogged, so that it is also empty after a crash or a failover, which need not change the start time.
CREATE UNLOGGED TABLE boots (started timestamptz PRIMARY KEY, first_used timestamptz NOT NULL);

-- When the journal was first used after the server last came up.
CREATE FUNCTION booted() RETURNS timestamptz LANGUAGE plpgsql AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM boots WHERE started = pg_postmaster_start_time()) THEN
        INSERT INTO boots VALUES (pg_postmaster_start_time(), clock_timestamp()) ON CONFLICT DO NOTHING;
    END IF;
    RETURN (SELECT first_used FROM boots WHERE started = pg_postmaster_start_time());
EXCEPTION WHEN insufficient_privilege OR read_only_sql_transaction THEN
    RETURN pg_postmaster_start_time();
END $$;

-- A restart ends every advisory lock, so after one each holder has five seconds to come back.
CREATE FUNCTION holder_state(holder bigint, since timestamptz) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    boot timestamptz;
BEGIN
    IF NOT pg_try_advisory_xact_lock_shared(holder) THEN
        RETURN 'alive';
    END IF;
    boot := booted();
    RETURN CASE WHEN since < boot AND clock_timestamp() < boot + interval '5 s' THEN 'unsure' ELSE 'dead' END;
END $$;

CREATE FUNCTION show_presence(me bigint) RETURNS void LANGUAGE plpgsql AS $$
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

-- Ends a hold, those taken within it, and the lock on a conversation within which it was taken.
CREATE FUNCTION evict(old holds) RETURNS void LANGUAGE plpgsql AS $$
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

-- The lock lasts until the commit, so an eviction comes wholly before the caller's change or wholly after it.
CREATE FUNCTION still_held(hold jsonb) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    PERFORM FROM holds WHERE name = hold->>'name' AND token = (hold->>'token')::bigint FOR KEY SHARE;
    RETURN FOUND;
END $$;

CREATE FUNCTION take_hold(me bigint, change jsonb) RETURNS text LANGUAGE plpgsql AS $$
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

CREATE FUNCTION append_events(change jsonb) RETURNS text LANGUAGE plpgsql AS $$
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

-- Makes one process's changes in one transaction, and answers each.
CREATE FUNCTION apply(me bigint, changes jsonb) RETURNS text[] LANGUAGE plpgsql AS $$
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

CREATE FUNCTION delete_run(run_id text) RETURNS boolean LANGUAGE plpgsql AS $$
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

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
-- Name: vector; Type: EXTENSION; Schema: -; Owner: -
--

CREATE EXTENSION IF NOT EXISTS vector WITH SCHEMA public;


SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: stepwell_vectors; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.stepwell_vectors (
    name text NOT NULL,
    number integer NOT NULL,
    model text NOT NULL,
    dimensions integer NOT NULL,
    sample text NOT NULL,
    counter bigint NOT NULL
);


--
-- Name: stepwell_vectors_1_chunks; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.stepwell_vectors_1_chunks (
    chunk bigint NOT NULL,
    document bigint NOT NULL,
    start bigint NOT NULL,
    vector public.vector(5) NOT NULL,
    text text NOT NULL
);
ALTER TABLE ONLY public.stepwell_vectors_1_chunks ALTER COLUMN vector SET STORAGE MAIN;


--
-- Name: stepwell_vectors_1_documents; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.stepwell_vectors_1_documents (
    document bigint NOT NULL,
    id text NOT NULL,
    digest text NOT NULL,
    source text NOT NULL,
    metadata text NOT NULL,
    text text NOT NULL
);


--
-- Name: stepwell_vectors_1_fields; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.stepwell_vectors_1_fields (
    document bigint NOT NULL,
    name text NOT NULL,
    exact text NOT NULL,
    number double precision,
    text text
);


--
-- Name: stepwell_vectors_format; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.stepwell_vectors_format (
    version integer NOT NULL
);


--
-- Data for Name: stepwell_vectors; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.stepwell_vectors VALUES ('default', 1, 'letters', 5, '[0.40019941329956055, 0.6996004581451416, 0.1007983461022377, 0.4999997615814209, 0.3003990352153778]', 4);


--
-- Data for Name: stepwell_vectors_1_chunks; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.stepwell_vectors_1_chunks VALUES (2, 1, 0, '[0.9999921,0.0019959921,0.0019959921,0.0019959921,0.0019959921]', 'banana salad');
INSERT INTO public.stepwell_vectors_1_chunks VALUES (4, 3, 0, '[0.0024182189,0.2442401,0.0024182189,0.9697058,0.0024182189]', 'ooh oboe');


--
-- Data for Name: stepwell_vectors_1_documents; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.stepwell_vectors_1_documents VALUES (1, 'a', '8033866a16d2257fc8f04b0aea8150de', 'a.md', '{"year": 2026}', 'banana salad');
INSERT INTO public.stepwell_vectors_1_documents VALUES (3, 'o', '7cdd737dc86c82d38006b678475584b1', '', '{}', 'ooh oboe');


--
-- Data for Name: stepwell_vectors_1_fields; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.stepwell_vectors_1_fields VALUES (1, '$source', '"a.md"', NULL, 'a.md');
INSERT INTO public.stepwell_vectors_1_fields VALUES (1, 'year', '2026', 2026, NULL);
INSERT INTO public.stepwell_vectors_1_fields VALUES (3, '$source', '""', NULL, '');


--
-- Data for Name: stepwell_vectors_format; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.stepwell_vectors_format VALUES (1);


--
-- Name: stepwell_vectors_1_chunks stepwell_vectors_1_chunks_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.stepwell_vectors_1_chunks
    ADD CONSTRAINT stepwell_vectors_1_chunks_pkey PRIMARY KEY (chunk);


--
-- Name: stepwell_vectors_1_documents stepwell_vectors_1_documents_id_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.stepwell_vectors_1_documents
    ADD CONSTRAINT stepwell_vectors_1_documents_id_key UNIQUE (id);


--
-- Name: stepwell_vectors_1_documents stepwell_vectors_1_documents_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.stepwell_vectors_1_documents
    ADD CONSTRAINT stepwell_vectors_1_documents_pkey PRIMARY KEY (document);


--
-- Name: stepwell_vectors stepwell_vectors_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.stepwell_vectors
    ADD CONSTRAINT stepwell_vectors_pkey PRIMARY KEY (name);


--
-- Name: stepwell_vectors_1_by_number; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX stepwell_vectors_1_by_number ON public.stepwell_vectors_1_fields USING btree (name, number, document) WHERE (number IS NOT NULL);


--
-- Name: stepwell_vectors_1_by_value; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX stepwell_vectors_1_by_value ON public.stepwell_vectors_1_fields USING btree (name, exact, document);


--
-- Name: stepwell_vectors_1_chunks_of; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX stepwell_vectors_1_chunks_of ON public.stepwell_vectors_1_chunks USING btree (document);


--
-- Name: stepwell_vectors_1_fields_of; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX stepwell_vectors_1_fields_of ON public.stepwell_vectors_1_fields USING btree (document, name);


--
-- PostgreSQL database dump complete
--



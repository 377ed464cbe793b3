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
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.queens_disputes (
    unit bigint NOT NULL,
    count bigint,
    source bigint,
    "time" bigint
);
CREATE TABLE public.queens_findings (
    id bigint NOT NULL,
    "time" bigint,
    kind text,
    host text,
    device text,
    detail text
);
ALTER TABLE public.queens_findings ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.queens_findings_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.queens_quarantine (
    host text NOT NULL,
    device text NOT NULL,
    reason text,
    "time" bigint,
    revoked bigint
);
CREATE TABLE public.queens_queue (
    turn bigint NOT NULL,
    holder bigint,
    expires bigint
);
CREATE TABLE public.queens_ranges (
    number bigint NOT NULL,
    suspects bigint,
    block bytea
);
CREATE TABLE public.queens_run (
    format bigint NOT NULL,
    run text NOT NULL,
    checksum bigint NOT NULL
);
CREATE TABLE public.queens_sources (
    id bigint NOT NULL,
    host text,
    device text,
    design text
);
ALTER TABLE public.queens_sources ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.queens_sources_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.queens_tallies (
    stratum bigint NOT NULL,
    done bigint,
    confirmed bigint,
    work double precision
);
CREATE TABLE public.queens_throughput (
    start bigint NOT NULL,
    source bigint NOT NULL,
    latest bigint,
    units bigint,
    completions double precision
);
INSERT INTO public.queens_queue VALUES (268435456, NULL, NULL);
INSERT INTO public.queens_queue VALUES (301989888, NULL, NULL);
INSERT INTO public.queens_queue VALUES (335544320, NULL, NULL);
INSERT INTO public.queens_queue VALUES (402653184, NULL, NULL);
INSERT INTO public.queens_queue VALUES (469762048, NULL, NULL);
INSERT INTO public.queens_queue VALUES (536870912, NULL, NULL);
INSERT INTO public.queens_queue VALUES (570425344, NULL, NULL);
INSERT INTO public.queens_queue VALUES (603979776, NULL, NULL);
INSERT INTO public.queens_queue VALUES (671088640, NULL, NULL);
INSERT INTO public.queens_queue VALUES (738197504, NULL, NULL);
INSERT INTO public.queens_queue VALUES (805306368, NULL, NULL);
INSERT INTO public.queens_queue VALUES (838860800, NULL, NULL);
INSERT INTO public.queens_queue VALUES (872415232, NULL, NULL);
INSERT INTO public.queens_queue VALUES (939524096, NULL, NULL);
INSERT INTO public.queens_queue VALUES (1006632960, NULL, NULL);
INSERT INTO public.queens_queue VALUES (1073741824, NULL, NULL);
INSERT INTO public.queens_queue VALUES (1107296256, NULL, NULL);
INSERT INTO public.queens_queue VALUES (1140850688, NULL, NULL);
INSERT INTO public.queens_queue VALUES (1207959552, NULL, NULL);
INSERT INTO public.queens_queue VALUES (1275068416, NULL, NULL);
INSERT INTO public.queens_queue VALUES (1342177280, NULL, NULL);
INSERT INTO public.queens_queue VALUES (1375731712, NULL, NULL);
INSERT INTO public.queens_queue VALUES (1409286144, NULL, NULL);
INSERT INTO public.queens_queue VALUES (1476395008, NULL, NULL);
INSERT INTO public.queens_queue VALUES (1543503872, NULL, NULL);
INSERT INTO public.queens_queue VALUES (1610612736, NULL, NULL);
INSERT INTO public.queens_queue VALUES (1644167168, NULL, NULL);
INSERT INTO public.queens_queue VALUES (1677721600, NULL, NULL);
INSERT INTO public.queens_queue VALUES (1744830464, NULL, NULL);
INSERT INTO public.queens_queue VALUES (1811939328, NULL, NULL);
INSERT INTO public.queens_queue VALUES (1879048192, NULL, NULL);
INSERT INTO public.queens_queue VALUES (1946157056, NULL, NULL);
INSERT INTO public.queens_queue VALUES (2013265920, NULL, NULL);
INSERT INTO public.queens_queue VALUES (2080374784, NULL, NULL);
INSERT INTO public.queens_queue VALUES (2147483648, NULL, NULL);
INSERT INTO public.queens_queue VALUES (2181038080, NULL, NULL);
INSERT INTO public.queens_queue VALUES (2214592512, NULL, NULL);
INSERT INTO public.queens_queue VALUES (2281701376, NULL, NULL);
INSERT INTO public.queens_queue VALUES (2348810240, NULL, NULL);
INSERT INTO public.queens_queue VALUES (2415919104, NULL, NULL);
INSERT INTO public.queens_queue VALUES (2449473536, NULL, NULL);
INSERT INTO public.queens_queue VALUES (2483027968, NULL, NULL);
INSERT INTO public.queens_queue VALUES (2550136832, NULL, NULL);
INSERT INTO public.queens_queue VALUES (2617245696, NULL, NULL);
INSERT INTO public.queens_queue VALUES (2684354560, NULL, NULL);
INSERT INTO public.queens_queue VALUES (2717908992, NULL, NULL);
INSERT INTO public.queens_queue VALUES (2751463424, NULL, NULL);
INSERT INTO public.queens_queue VALUES (2818572288, NULL, NULL);
INSERT INTO public.queens_queue VALUES (2885681152, NULL, NULL);
INSERT INTO public.queens_queue VALUES (2952790016, NULL, NULL);
INSERT INTO public.queens_queue VALUES (2986344448, NULL, NULL);
INSERT INTO public.queens_queue VALUES (3019898880, NULL, NULL);
INSERT INTO public.queens_queue VALUES (3087007744, NULL, NULL);
INSERT INTO public.queens_queue VALUES (3154116608, NULL, NULL);
INSERT INTO public.queens_queue VALUES (3221225472, NULL, NULL);
INSERT INTO public.queens_queue VALUES (3254779904, NULL, NULL);
INSERT INTO public.queens_queue VALUES (3288334336, NULL, NULL);
INSERT INTO public.queens_queue VALUES (3355443200, NULL, NULL);
INSERT INTO public.queens_queue VALUES (3422552064, NULL, NULL);
INSERT INTO public.queens_queue VALUES (3489660928, NULL, NULL);
INSERT INTO public.queens_queue VALUES (3523215360, NULL, NULL);
INSERT INTO public.queens_queue VALUES (3556769792, NULL, NULL);
INSERT INTO public.queens_queue VALUES (3623878656, NULL, NULL);
INSERT INTO public.queens_queue VALUES (3690987520, NULL, NULL);
INSERT INTO public.queens_queue VALUES (3758096384, NULL, NULL);
INSERT INTO public.queens_queue VALUES (3791650816, NULL, NULL);
INSERT INTO public.queens_queue VALUES (3825205248, NULL, NULL);
INSERT INTO public.queens_queue VALUES (3892314112, NULL, NULL);
INSERT INTO public.queens_queue VALUES (3959422976, NULL, NULL);
INSERT INTO public.queens_queue VALUES (4026531840, NULL, NULL);
INSERT INTO public.queens_queue VALUES (4093640704, NULL, NULL);
INSERT INTO public.queens_queue VALUES (4160749568, NULL, NULL);
INSERT INTO public.queens_queue VALUES (4227858432, NULL, NULL);
INSERT INTO public.queens_queue VALUES (67108864, 780277635342249955, 1798232519);
INSERT INTO public.queens_queue VALUES (134217728, 780277635342249955, 1798232519);
INSERT INTO public.queens_queue VALUES (201326592, 780277635342249955, 1798232519);
INSERT INTO public.queens_ranges VALUES (0, 0, '\x020000000100eda0a50e00f8d205038a94d78a');
INSERT INTO public.queens_ranges VALUES (64, 0, '\x020000000100eda0a50e0094e75ed95f4c6822');
INSERT INTO public.queens_run VALUES (1, '{"n":8,"rings":1,"shard":null,"fingerprint":9411444173265107364,"created":1798232413,"id":13540432282397651057}', 8761999106897074013);
INSERT INTO public.queens_run VALUES (1, '{"n":8,"rings":1,"shard":null,"fingerprint":9411444173265107364,"created":1798232413,"id":13540432282397651057}', 8761999106897074013);
INSERT INTO public.queens_sources OVERRIDING SYSTEM VALUE VALUES (1, 'rack', 'sim', '929fa4f9');
INSERT INTO public.queens_tallies VALUES (0, 1, 1, 1);
INSERT INTO public.queens_tallies VALUES (52, 1, 1, 1);
INSERT INTO public.queens_throughput VALUES (1798232466, 1, 1798232466, 1, 0);
INSERT INTO public.queens_throughput VALUES (1798232474, 1, 1798232474, 1, 0);
SELECT pg_catalog.setval('public.queens_findings_id_seq', 1, false);
SELECT pg_catalog.setval('public.queens_sources_id_seq', 33, true);
ALTER TABLE ONLY public.queens_disputes
    ADD CONSTRAINT queens_disputes_pkey PRIMARY KEY (unit);
ALTER TABLE ONLY public.queens_findings
    ADD CONSTRAINT queens_findings_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.queens_quarantine
    ADD CONSTRAINT queens_quarantine_pkey PRIMARY KEY (host, device);
ALTER TABLE ONLY public.queens_queue
    ADD CONSTRAINT queens_queue_pkey PRIMARY KEY (turn);
ALTER TABLE ONLY public.queens_ranges
    ADD CONSTRAINT queens_ranges_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.queens_sources
    ADD CONSTRAINT queens_sources_host_device_design_key UNIQUE (host, device, design);
ALTER TABLE ONLY public.queens_sources
    ADD CONSTRAINT queens_sources_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.queens_tallies
    ADD CONSTRAINT queens_tallies_pkey PRIMARY KEY (stratum);
ALTER TABLE ONLY public.queens_throughput
    ADD CONSTRAINT queens_throughput_pkey PRIMARY KEY (start, source);
CREATE INDEX queens_held ON public.queens_queue USING btree (holder) WHERE (holder IS NOT NULL);

CREATE TABLE relay (id TEXT NOT NULL);
CREATE TABLE log (
     team TEXT NOT NULL, position INTEGER NOT NULL, hash TEXT NOT NULL,
     id TEXT NOT NULL, author TEXT NOT NULL, event TEXT NOT NULL,
     PRIMARY KEY (team, position), UNIQUE (team, id, author));
CREATE TABLE memberships (team TEXT PRIMARY KEY, state TEXT NOT NULL);
CREATE TABLE departed (team TEXT PRIMARY KEY);
CREATE TABLE mail (
     number INTEGER PRIMARY KEY AUTOINCREMENT, team TEXT NOT NULL, device TEXT NOT NULL,
     id TEXT NOT NULL, author TEXT NOT NULL, after INTEGER NOT NULL, at INTEGER NOT NULL, event TEXT NOT NULL,
     UNIQUE (team, device, id, author));
CREATE INDEX mailbox ON mail (team, device);
CREATE TABLE slots (team TEXT NOT NULL, device TEXT NOT NULL, event TEXT NOT NULL, PRIMARY KEY (team, device));
INSERT OR REPLACE INTO relay VALUES ('r_585038cfa013543c');
INSERT OR REPLACE INTO log VALUES ('t_616a442e5a91febf4888680f62e527d98e90a4bc',1,'05331b69ec433720eed6d521b178d6703d9ed0156983be495dcb4c5404e7c199','e_141043bc1ef5b625','d_c8ebac35aec812ab','ybB3MHUlMporljnfIgr_SilHXc2glSNTQ1PC2_0FMfH1k_L3BIIFfYR80i272Gf_M0RaDJH7EpY4KfUakIQIAQ.{"v":1,"id":"e_141043bc1ef5b625","author":"d_c8ebac35aec812ab","at":1798888338689,"seen":{"position":0,"hash":""},"body":{"kind":"create","name":"personal","fold":1,"handle":"me","keys":{"sign":"-8yqFPeNFe6nMh8nvhKlniDz5md4bTEZBLi0dbVFCWg","wrap":"oexCM_SGI6RYsFZuZu8p2d4FNX0KVwzHnLGc1-urMQ8"},"home":{"url":"embedded","relay":"r_585038cfa013543c"}}}');
INSERT OR REPLACE INTO log VALUES ('t_616a442e5a91febf4888680f62e527d98e90a4bc',2,'7c1e46d0159dfe12a4268290f7eec003f78aa520d9004310a122c0cc28230262','e_23229a7b3ef4fd79','d_c8ebac35aec812ab','KlM0kDShvC-1u9ktLeCJTp_gYnB3AmPQTZkWq1XtxE-WY88UPeLAxtoWelSiE1wwze0DJo2xMnyx6_j1rw-1Bg.{"v":1,"id":"e_23229a7b3ef4fd79","author":"d_c8ebac35aec812ab","at":1798888339053,"seen":{"position":1,"hash":"05331b69ec433720eed6d521b178d6703d9ed0156983be495dcb4c5404e7c199"},"body":{"kind":"key","audience":"team","key":"k_16c6412c30bcb4753656de5f2ff1849b8d6834e3","replaces":null,"wraps":{"d_c8ebac35aec812ab":"GF5zm2hh_ZqphdFZZj_ykYjpVLaKms2nS2NenrtdYSfS6tjjE59UfgbZVdqaff9ppTYNCT_T-xbVghdxRV1J1IKjr5Mc7fRK6wsRhBSmWG4"}}}');
INSERT OR REPLACE INTO log VALUES ('t_616a442e5a91febf4888680f62e527d98e90a4bc',3,'a6c68704c3a760986523998c64c421f8691c65e2d6f08c3eca254a1043f6c782','e_b6f241937c8fa6ed','d_c8ebac35aec812ab','a9O5AhKyfkbfPGxqX5e2gLMc-DvJZxDHkK_NXSHKwosVUV9KMXh2mAAe3_-mU81kwBW49NyTfZ_5Zq2Dk8pvCQ.{"v":1,"id":"e_b6f241937c8fa6ed","author":"d_c8ebac35aec812ab","at":1798888339055,"seen":{"position":2,"hash":"7c1e46d0159dfe12a4268290f7eec003f78aa520d9004310a122c0cc28230262"},"body":{"kind":"record","content":{"key":"k_16c6412c30bcb4753656de5f2ff1849b8d6834e3","sealed":"VWD9mZB60o8vlQ6GdJyQ7m-0_1t0J-Fh_d00PEEw6NzoEguX1oMXhVgPr-EmK33dLFwPKqeLifkfzFU6rAC5iIm6q9RzKmN0bxBRsINizrueAdpD_O52CasC8DjNxMxgRqKIf56xpoocJk7Phk2DNMZge6r1871vz5KoPODBGcgJCXtHx8FVgmE0UnekizS7UtSFYz8uXPCBZ0UGyuZUFjgR_k6L9D0OeRMnZkb2eMft6hNR5NSvYAYGj7YkShzSTLSJIMZ-vm9Tc8EnId9LtYDoaGnajuNkIDxRj13NdGXVfg"}}}');
INSERT OR REPLACE INTO memberships VALUES ('t_616a442e5a91febf4888680f62e527d98e90a4bc','{"name":"personal","fold":1,"home":{"url":"embedded","relay":"r_585038cfa013543c"},"changedAt":1,"members":{"p_c8ebac35aec812ab":{"principal":"p_c8ebac35aec812ab","handle":"me","keeper":true,"status":"active"}},"devices":{"d_c8ebac35aec812ab":{"id":"d_c8ebac35aec812ab","member":"p_c8ebac35aec812ab","keys":{"sign":"-8yqFPeNFe6nMh8nvhKlniDz5md4bTEZBLi0dbVFCWg","wrap":"oexCM_SGI6RYsFZuZu8p2d4FNX0KVwzHnLGc1-urMQ8"},"addedAt":1}},"invites":{},"keys":{"team":"k_16c6412c30bcb4753656de5f2ff1849b8d6834e3"},"minted":{"k_16c6412c30bcb4753656de5f2ff1849b8d6834e3":2},"lastTeamKey":"k_16c6412c30bcb4753656de5f2ff1849b8d6834e3"}');
DELETE FROM sqlite_sequence;
PRAGMA user_version = 1;

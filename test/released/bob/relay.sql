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
INSERT OR REPLACE INTO relay VALUES ('r_afde8937a2edcc63');
INSERT OR REPLACE INTO log VALUES ('t_b1691fa4beeda812881c355d5ca87c1450c969b9',1,'e942b507bbfb0bc73c8a0c66c56e279437f097de9b3de027cbffb08d4acec812','e_930d44c79f628923','d_765b48931e5b7d8a','jupRyR9cYCC06LSyCB9aPCrVyNrP5tgDpsh8rKgxgQU-Kp3FziIslqSFOI7yllDhv23O7NILvgsaBDwyT39rCQ.{"v":1,"id":"e_930d44c79f628923","author":"d_765b48931e5b7d8a","at":1798888338889,"seen":{"position":0,"hash":""},"body":{"kind":"create","name":"personal","fold":1,"handle":"me","keys":{"sign":"9wXy9vXzXmZGF6jLh9GFhRTPDItD4Tk9hyypQgwuGxg","wrap":"DvShaCSq58ABqwkWzZSksHaLVfJNcm7zlDStvwvYE3k"},"home":{"url":"embedded","relay":"r_afde8937a2edcc63"}}}');
INSERT OR REPLACE INTO memberships VALUES ('t_b1691fa4beeda812881c355d5ca87c1450c969b9','{"name":"personal","fold":1,"home":{"url":"embedded","relay":"r_afde8937a2edcc63"},"changedAt":1,"members":{"p_765b48931e5b7d8a":{"principal":"p_765b48931e5b7d8a","handle":"me","keeper":true,"status":"active"}},"devices":{"d_765b48931e5b7d8a":{"id":"d_765b48931e5b7d8a","member":"p_765b48931e5b7d8a","keys":{"sign":"9wXy9vXzXmZGF6jLh9GFhRTPDItD4Tk9hyypQgwuGxg","wrap":"DvShaCSq58ABqwkWzZSksHaLVfJNcm7zlDStvwvYE3k"},"addedAt":1}},"invites":{},"keys":{},"minted":{},"lastTeamKey":null}');
DELETE FROM sqlite_sequence;
PRAGMA user_version = 1;

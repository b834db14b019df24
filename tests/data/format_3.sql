-- A project as format 3 stores it. Every later release must open it, so it never changes.
PRAGMA application_id = 1114601556;
PRAGMA user_version = 3;
BEGIN TRANSACTION;
CREATE TABLE entries (
    track INTEGER NOT NULL, frame INTEGER NOT NULL,
    x REAL NOT NULL, y REAL NOT NULL, w REAL NOT NULL, h REAL NOT NULL,
    source TEXT NOT NULL, absent INTEGER NOT NULL,
    run INTEGER, confidence REAL, branch_scores BLOB NOT NULL, updated BLOB NOT NULL,
    measures TEXT, doubt REAL, checked INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (track, frame)
) WITHOUT ROWID;
INSERT INTO "entries" VALUES(1,0,1.5,2.25,30.0,40.0,'drawn',0,NULL,NULL,X'',X'',NULL,NULL,0);
INSERT INTO "entries" VALUES(1,1,1.5,2.25,30.0,40.0,'tracked',0,1,0.7,X'9A9999999999B93FCDCCCCCCCCCCEC3F',X'0100','{"diversity": 0.25}',0.30000000000000004,0);
INSERT INTO "entries" VALUES(1,2,1.5,2.25,30.0,40.0,'tracked',1,1,0.7,X'9A9999999999B93FCDCCCCCCCCCCEC3F',X'0100',NULL,0.30000000000000004,0);
INSERT INTO "entries" VALUES(1,3,1.5,2.25,30.0,40.0,'drawn',0,NULL,NULL,X'',X'',NULL,NULL,0);
INSERT INTO "entries" VALUES(1,4,1.5,2.25,30.0,40.0,'interpolated',0,NULL,NULL,X'',X'',NULL,0.5,1);
INSERT INTO "entries" VALUES(1,9,0.0,0.0,0.0,0.0,'drawn',1,NULL,NULL,X'',X'',NULL,NULL,0);
CREATE TABLE runs (
    id INTEGER PRIMARY KEY, tracker TEXT NOT NULL, settings TEXT NOT NULL, seed INTEGER NOT NULL,
    weights TEXT NOT NULL, keyframes TEXT NOT NULL, legs TEXT NOT NULL
);
INSERT INTO "runs" VALUES(1,'branchout','{}',0,'0000000000000000000000000000000000000000000000000000000000000000','[[0, [1.5, 2.25, 30.0, 40.0]]]','[[0, [1.5, 2.25, 30.0, 40.0], [1, 30, 1], null], [3, [1.5, 2.25, 30.0, 40.0], [2, 0, -1], [1.5, 2.25, 30.0, 40.0]]]');
CREATE TABLE tracks (id INTEGER PRIMARY KEY, label TEXT NOT NULL, stale TEXT NOT NULL);
INSERT INTO "tracks" VALUES(1,'object','[[2, 0, -1]]');
CREATE TABLE video (path TEXT NOT NULL, fingerprint TEXT NOT NULL, frames INTEGER NOT NULL);
INSERT INTO "video" VALUES('','print',30);
COMMIT;

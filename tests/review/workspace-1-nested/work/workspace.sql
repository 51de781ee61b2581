BEGIN TRANSACTION;
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "facts" VALUES('reading','{}');
INSERT INTO "facts" VALUES('options','{}');
INSERT INTO "facts" VALUES('files','[{"name": "corpus.jsonl", "path": "../corpus.jsonl", "role": "train", "genre": null, "versions": [{"original": "b6d3e2404c36e3d88534178f0e884e87", "written": ["e15592fa2d5d1b250dfefbda9f160dc6"], "applied": {"0": [[[1, 4, "ORG"]]], "1": [[]]}, "in_place": [0, 1], "overruled": [], "appended": [], "appended_in_place": 0}], "retired": false}]');
CREATE TABLE log (number INTEGER PRIMARY KEY, record TEXT NOT NULL);
INSERT INTO "log" VALUES(1,'{"entry":"verdict","origin":"2436987552ff8c10-1/first","task":"2436987552ff8c10-1","task_copy":"2436987552ff8c10-1","reviewer":"first","time":"2027-01-01T00:00:00Z","seconds":2.0,"choice":"edit","skipped":false,"edits":{"0":[[[0,4,"ORG"]],[[1,4,"ORG"]]]},"drawn":null,"problem":null,"remarks":[],"note":"","raw":""}');
INSERT INTO "log" VALUES(2,'{"entry":"verdict","origin":"b36b988f33249109-1/first","task":"b36b988f33249109-1","task_copy":"b36b988f33249109-1","reviewer":"first","time":"2027-01-01T00:00:01Z","seconds":2.0,"choice":"edit","skipped":false,"edits":{"0":[[[1,4,"JOB"]],[]]},"drawn":null,"problem":null,"remarks":[],"note":"","raw":""}');
CREATE TABLE pulled (copy TEXT PRIMARY KEY, updated TEXT NOT NULL);
CREATE TABLE pushed (
    key TEXT PRIMARY KEY, project TEXT NOT NULL, remote_id INTEGER NOT NULL, seats INTEGER NOT NULL,
    taken INTEGER NOT NULL
);
CREATE TABLE tasks (number INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, record TEXT NOT NULL);
INSERT INTO "tasks" VALUES(1,'2436987552ff8c10-1','{"key":"2436987552ff8c10-1","kind":"sentence","items":[{"anchor":["corpus.jsonl","c1860af984fcd6f7","","48ed7b552eb49e18",0,1,1,1,1],"line":1,"text":["The Bank of Peru lent money .",[[0,3],[4,8],[9,11],[12,16],[17,21],[22,27],[28,29]]],"original":[[0,4,"ORG"]],"shown":[[0,4,"ORG"]]}]}');
INSERT INTO "tasks" VALUES(2,'b36b988f33249109-1','{"key":"b36b988f33249109-1","kind":"sentence","items":[{"anchor":["corpus.jsonl","48ed7b552eb49e18","c1860af984fcd6f7","7972410e51065419",0,1,1,1,1],"line":2,"text":["The mayor of Lima spoke .",[[0,3],[4,9],[10,12],[13,17],[18,23],[24,25]]],"original":[[1,4,"JOB"]],"shown":[[1,4,"JOB"]]}]}');
INSERT INTO "tasks" VALUES(3,'8993dff7dceb03be-1','{"key":"8993dff7dceb03be-1","kind":"sentence","items":[{"anchor":["corpus.jsonl","7972410e51065419","48ed7b552eb49e18","",0,1,1,1,1],"line":3,"text":["Ada met the king of Spain .",[[0,3],[4,7],[8,11],[12,16],[17,19],[20,25],[26,27]]],"original":[[0,1,"PER"],[3,6,"JOB"]],"shown":[[0,1,"PER"],[3,6,"JOB"]]}]}');
CREATE TRIGGER log_is_never_changed BEFORE UPDATE ON log BEGIN SELECT RAISE(ABORT, 'append only'); END;
CREATE TRIGGER log_is_never_cut BEFORE DELETE ON log BEGIN SELECT RAISE(ABORT, 'append only'); END;
COMMIT;
PRAGMA user_version = 1;

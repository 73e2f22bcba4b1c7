-- Written by `python -m skillshelf.index.tables`. Do not edit.
BEGIN TRANSACTION;
CREATE TABLE alembic_version (
  version_num VARCHAR(32) NOT NULL,
  CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0004');
CREATE TABLE catalog (
  id INTEGER NOT NULL,
  agent VARCHAR NOT NULL,
  project VARCHAR NOT NULL,
  model VARCHAR NOT NULL,
  made FLOAT NOT NULL,
  settings_stamps VARCHAR NOT NULL,
  skill_stamps VARCHAR NOT NULL,
  PRIMARY KEY (id)
);
CREATE TABLE entry (
  catalog_id INTEGER NOT NULL,
  position INTEGER NOT NULL,
  skill_id INTEGER NOT NULL,
  shown_path VARCHAR NOT NULL,
  is_cut BOOLEAN NOT NULL,
  is_pinned BOOLEAN NOT NULL,
  stamps VARCHAR NOT NULL, sent_length INTEGER DEFAULT '0' NOT NULL,
  PRIMARY KEY (catalog_id, position),
  FOREIGN KEY(catalog_id) REFERENCES catalog (id),
  FOREIGN KEY(skill_id) REFERENCES skill (id)
);
CREATE TABLE logposition (
  path BLOB NOT NULL,
  stamp VARCHAR NOT NULL,
  "offset" INTEGER NOT NULL,
  context VARCHAR NOT NULL,
  PRIMARY KEY (path)
);
CREATE TABLE reading (
  reader VARCHAR NOT NULL,
  path BLOB NOT NULL,
  stamp VARCHAR NOT NULL,
  value VARCHAR NOT NULL,
  PRIMARY KEY (reader, path)
);
CREATE TABLE sighting (
  agent VARCHAR NOT NULL,
  "key" VARCHAR NOT NULL,
  kind VARCHAR NOT NULL,
  moment FLOAT NOT NULL,
  name VARCHAR NOT NULL,
  file VARCHAR NOT NULL,
  project VARCHAR NOT NULL,
  PRIMARY KEY (agent, "key")
);
CREATE TABLE skill (
  id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
  name VARCHAR NOT NULL,
  description VARCHAR NOT NULL,
  path VARCHAR NOT NULL,
  stamp VARCHAR NOT NULL
);
CREATE TABLE status (
  agent VARCHAR NOT NULL,
  project VARCHAR NOT NULL,
  model VARCHAR NOT NULL,
  made FLOAT NOT NULL,
  stamps VARCHAR NOT NULL,
  alerts VARCHAR NOT NULL,
  PRIMARY KEY (agent, project, model)
);
CREATE TABLE word (
  term VARCHAR NOT NULL,
  skill_id INTEGER NOT NULL,
  weight FLOAT NOT NULL,
  PRIMARY KEY (term, skill_id),
  FOREIGN KEY(skill_id) REFERENCES skill (id)
)
 WITHOUT ROWID

;
DELETE FROM "sqlite_sequence";
COMMIT;

// Package store keeps a study in one SQLite file.
//
// The plan says which comparisons the study now consists of. Outcomes are kept apart from it, by
// their job's key, and a result is never changed or removed. Each is written in one transaction,
// and writing it again does nothing, so neither a crash nor a second writer loses one or counts one twice.
package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

const (
	// version is the schema's, kept as SQLite's user_version.
	version = 1
	// application marks a file as a study. It spells "asbf".
	application = 0x61736266
)

const schema = `
CREATE TABLE study (id TEXT NOT NULL, title TEXT NOT NULL);
CREATE TABLE repositories (id TEXT PRIMARY KEY, spec TEXT NOT NULL);
CREATE TABLE plan (
	position INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, repository TEXT NOT NULL,
	pair TEXT NOT NULL, problem TEXT NOT NULL, expect TEXT NOT NULL);
CREATE TABLE comparisons (
	key TEXT PRIMARY KEY, repository TEXT NOT NULL, source TEXT NOT NULL,
	old_revision TEXT NOT NULL, old_commit TEXT NOT NULL, new_revision TEXT NOT NULL, new_commit TEXT NOT NULL,
	options TEXT NOT NULL, tools TEXT NOT NULL, installed TEXT NOT NULL, notes TEXT NOT NULL,
	failure TEXT NOT NULL, exceeded INTEGER NOT NULL, seconds REAL NOT NULL, finished TEXT NOT NULL);
CREATE TABLE results (
	comparison TEXT NOT NULL, position INTEGER NOT NULL,
	path TEXT NOT NULL, name TEXT NOT NULL, verdict TEXT NOT NULL, result TEXT NOT NULL,
	PRIMARY KEY (comparison, position));`

// Store is an open study. It is safe for concurrent use.
type Store struct {
	db   *sql.DB
	name string
	// Path is the file's, with links resolved.
	Path string
}

// Open opens a study. With create, it starts one in a file that is missing or empty.
// Any other file is refused untouched.
func Open(ctx context.Context, name string, create bool) (*Store, error) {
	path, err := filepath.Abs(name)
	if err != nil {
		return nil, err
	}
	mode := "rwc"
	if !create {
		if _, err := os.Stat(name); err != nil {
			return nil, fmt.Errorf("cannot read the study: %w; `asbefore study run` makes one", err)
		}
		mode = "rw" // to roll back what a killed writer left; a file that cannot be written still opens
	}
	query := "mode=" + mode + "&_txlock=immediate&_pragma=busy_timeout(300000)"
	address := url.URL{Scheme: "file", Path: path, RawQuery: query}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	s := &Store{db: db, name: name}
	if err = s.prepare(ctx, create); err == nil {
		s.Path, err = filepath.EvalSymlinks(path)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Close releases the file.
func (s *Store) Close() { _ = s.db.Close() }

func (s *Store) prepare(ctx context.Context, create bool) error {
	var blank bool
	check := func(tx *sql.Tx) error {
		var mark, found, tables int
		const query = `SELECT * FROM pragma_application_id, pragma_user_version, (SELECT count(*) FROM sqlite_schema)`
		err := tx.QueryRow(query).Scan(&mark, &found, &tables)
		blank = mark == 0 && found == 0 && tables == 0
		switch {
		case err != nil, blank && create:
			return err
		case blank:
			return fmt.Errorf("%s holds no study yet; `asbefore study run` makes one", s.name)
		case mark != application:
			return fmt.Errorf("%s is a database, but not a study; give --db another file", s.name)
		case found > version:
			return fmt.Errorf("%s has schema version %d, from a later release, and this asbefore knows %d; "+
				"upgrade asbefore, or give --db another file", s.name, found, version)
		}
		return nil
	}
	if err := s.read(ctx, check); err != nil || !blank {
		return err
	}
	return s.write(ctx, func(tx *sql.Tx) error {
		if err := check(tx); err != nil || !blank { // another process may have come first
			return err
		}
		stamp := fmt.Sprintf("PRAGMA application_id = %d; PRAGMA user_version = %d;", application, version)
		if _, err := tx.Exec(stamp + schema); err != nil {
			return err
		}
		_, err := tx.Exec(`INSERT INTO study VALUES (?, '')`, rand.Text())
		return err
	})
}

// ID tells this study from a copy of its file, and from any other that was begun in the same place.
func (s *Store) ID(ctx context.Context) (id string, err error) {
	err = s.read(ctx, func(tx *sql.Tx) error { return tx.QueryRow(`SELECT id FROM study`).Scan(&id) })
	return id + " " + s.Path, err
}

func (s *Store) read(ctx context.Context, do func(*sql.Tx) error) error {
	return s.transact(ctx, &sql.TxOptions{ReadOnly: true}, do)
}

// write is not stopped by an interrupt, which would lose a finished result.
func (s *Store) write(ctx context.Context, do func(*sql.Tx) error) error {
	return s.transact(context.WithoutCancel(ctx), nil, do)
}

func (s *Store) transact(ctx context.Context, options *sql.TxOptions, do func(*sql.Tx) error) error {
	tx, err := s.db.BeginTx(ctx, options)
	if err == nil {
		if err = do(tx); err == nil {
			err = tx.Commit()
		}
		_ = tx.Rollback()
	}
	failure, ok := errors.AsType[*sqlite.Error](err)
	if !ok {
		return err
	}
	switch failure.Code() & 0xff {
	case codes.SQLITE_NOTADB:
		return fmt.Errorf("%s is not a database; give --db another file", s.name)
	case codes.SQLITE_CORRUPT:
		return fmt.Errorf("%s is damaged; restore it from a copy, or give --db another file", s.name)
	case codes.SQLITE_FULL, codes.SQLITE_IOERR:
		return fmt.Errorf("cannot write %s, as its disk is full or failing: %w; the finished results are safe, "+
			"so make room and run the study again", s.name, err)
	case codes.SQLITE_BUSY:
		return fmt.Errorf("another program keeps %s locked; close it, and try again", s.name)
	}
	return fmt.Errorf("cannot use %s: %w; give --db a file that can be written, in a folder that exists", s.name, err)
}

// each calls scan for every row of a query.
func each(tx *sql.Tx, scan func(*sql.Rows) error, query string, args ...any) error {
	rows, err := tx.Query(query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

func toJSON(value any) string {
	text, _ := json.Marshal(value) // it is plain data
	return string(text)
}

// fromJSON scans a column of JSON into a value, which a NULL leaves alone.
type fromJSON struct{ into any }

func (f fromJSON) Scan(column any) error {
	if text, isText := column.(string); isText {
		return json.Unmarshal([]byte(text), f.into)
	}
	return nil
}

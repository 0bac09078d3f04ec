//go:build linux

// Command minid is the least that a runner with taskd's parts can be: JSON over HTTP, a
// synced row in SQLite before a start and after an exit, a second process as the parent of
// the tasks, and a file for each output. It has one table with no index, and no feature.
//
//	minid SOCKET
package main

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"

	"modernc.org/sqlite"

	"taskd/bench/floor/mini"
)

// resultsPerCommit is about what taskd reaches with claims ahead.
const resultsPerCommit = 25

func main() {
	if len(os.Args) == 1 {
		log.Fatal(keep())
	}
	log.Fatal(serve(os.Args[1]))
}

// server takes one request at a time.
type server struct {
	begin, insert, update, commit *sql.Stmt
	starts                        *json.Encoder
	exits                         *json.Decoder
	lastID                        int64
}

func serve(socket string) error {
	var s server
	if err := errors.Join(s.openDatabase(socket+".db"), s.startKeeper(filepath.Dir(socket))); err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(context.Background(), "unix", socket)
	if err != nil {
		return err
	}
	return http.Serve(listener, &s)
}

func (s *server) openDatabase(path string) error {
	_, _ = sqlite.Fdatasync(true)
	ctx := context.Background()
	db, err := sql.Open("sqlite", "file:"+path+"?_pragma=page_size(1024)&_journal_mode=WAL&_synchronous=FULL")
	if err != nil {
		return err
	}
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	_, err = conn.ExecContext(ctx, `CREATE TABLE tasks (id INTEGER PRIMARY KEY, argv TEXT, code INTEGER)`)
	prepare := func(query string) (statement *sql.Stmt) {
		if err == nil {
			statement, err = conn.PrepareContext(ctx, query)
		}
		return statement
	}
	s.begin, s.commit = prepare(`BEGIN IMMEDIATE`), prepare(`COMMIT`)
	s.insert, s.update = prepare(`INSERT INTO tasks (id, argv) VALUES (?, ?)`), prepare(`UPDATE tasks SET code = ? WHERE id = ?`)
	return err
}

func (s *server) startKeeper(dir string) error {
	keeper := exec.CommandContext(context.Background(), "/proc/self/exe")
	keeper.Dir = dir
	in, inErr := keeper.StdinPipe()
	out, outErr := keeper.StdoutPipe()
	s.starts, s.exits = json.NewEncoder(in), json.NewDecoder(out)
	return errors.Join(inErr, outErr, keeper.Start())
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var j mini.Job
	var results []mini.Result
	err := json.NewDecoder(r.Body).Decode(&j)
	if err == nil {
		results, err = s.run(j)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	_ = json.NewEncoder(w).Encode(results)
}

func (s *server) run(j mini.Job) ([]mini.Result, error) {
	j.First, s.lastID = s.lastID+1, s.lastID+int64(j.Count)
	err := s.transaction(j.Count, s.insert, func(i int) []any { return []any{j.First + int64(i), j.Argv[0]} })
	if err == nil {
		err = s.starts.Encode(j)
	}
	var results []mini.Result
	for len(results) < j.Count && err == nil {
		var ended []mini.Result
		if err = s.exits.Decode(&ended); err == nil {
			err = s.transaction(len(ended), s.update, func(i int) []any { return []any{ended[i].Code, ended[i].ID} })
		}
		results = append(results, ended...)
	}
	return results, err
}

func (s *server) transaction(rows int, statement *sql.Stmt, values func(row int) []any) error {
	ctx := context.Background()
	_, err := s.begin.ExecContext(ctx)
	for i := 0; i < rows && err == nil; i++ {
		_, err = statement.ExecContext(ctx, values(i)...)
	}
	if err == nil {
		_, err = s.commit.ExecContext(ctx)
	}
	return err
}

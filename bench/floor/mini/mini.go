// Package mini is the request that minid takes, and the way to send it.
package mini

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"slices"
)

// Job is Count runs of one command, Width at a time.
type Job struct {
	Argv         []string
	Count, Width int
	First        int64 // the id of the first run, which minid sets
}

// Result is how one run ended.
type Result struct {
	ID   int64
	Code int
}

// Run fails unless every run of the job succeeds.
func Run(conn net.Conn, job Job) error {
	body, _ := json.Marshal(job)                                                           // it holds nothing that JSON lacks
	request, _ := http.NewRequest(http.MethodPost, "http://minid/", bytes.NewReader(body)) //nolint:noctx // it is written to conn
	if err := request.Write(conn); err != nil {
		return err
	}
	response, err := http.ReadResponse(bufio.NewReader(conn), request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	var results []Result
	if err := json.NewDecoder(response.Body).Decode(&results); err != nil {
		return fmt.Errorf("minid answered %s: %w", response.Status, err)
	}
	if len(results) != job.Count || slices.ContainsFunc(results, func(r Result) bool { return r.Code != 0 }) {
		return fmt.Errorf("minid gave the results %v", results)
	}
	return nil
}

//go:build temporal

package main

import (
	"strings"
	"testing"

	"asbefore/tools/devserver"
)

func TestTemporalGivesTheSameRowsWhenAProcessIsKilled(t *testing.T) {
	server, err := devserver.Start(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Stop() })
	address := "--temporal=" + server.FrontendHostPort()

	t.Run("one of two workers", func(t *testing.T) {
		s := newTrial(t)
		want := s.leftAlone()
		s.write("gate", "")
		run := s.run("spread", address, "--heartbeat=5s", "--in-flight=3")
		s.await("the advice", func() bool { return strings.Contains(s.said("spread.log"), "no worker has joined yet") })
		// The first worker is alone until it holds the gated pair, which only the second can then finish.
		first := s.start("first.log", "worker", address, "--cache=first.cache")
		s.await("the gate", func() bool { return s.has("waiting") })
		s.start("second.log", "worker", address, "--cache=second.cache")
		s.await("the second worker", func() bool {
			return strings.Contains(s.said("second.log"), "taking comparisons")
		})
		s.kill(first)
		s.remove("gate")
		s.finish(run)
		s.expectRows("spread", want)
		if a, b := s.said("first.log"), s.said("second.log"); !strings.Contains(a, "compared in") ||
			!strings.Contains(b, "gated main~1 to main: compared") {
			t.Errorf("both should have worked, and the second on the gated pair:\n%s\n%s", a, b)
		}
	})

	t.Run("the study itself", func(t *testing.T) {
		s := newTrial(t)
		want := s.leftAlone()
		s.write("gate", "")
		s.start("worker.log", "worker", address, "--queue=other", "--cache=worker.cache")
		run := s.run("spread", address, "--queue=other")
		s.await("the gate", func() bool { return s.has("waiting") })
		s.kill(run)
		s.remove("gate")
		s.await("the gated pair", func() bool {
			return strings.Contains(s.said("worker.log"), "gated main~1 to main: compared")
		})
		s.finish(s.run("spread", address, "--queue=other"))
		s.expectRows("spread", want)
		if said := s.said("worker.log"); strings.Count(said, "compared in") != trialPairs-1 {
			t.Errorf("each pair should have been compared once:\n%s", said)
		}
	})
}

// Package sieve stands between Dafny 2.3 and Z3, and holds back the axioms that a check cannot use.
//
// Before each check, that Dafny resets Z3 and sends every axiom of the program again, which costs far more than most
// checks do. Z3 uses a quantified axiom only once a term matches one of its patterns. So an axiom is passed on only if
// the symbols of a pattern can arise from the check, or from the axioms passed on so far.
//
// The sieve only ever leaves out axioms and declarations, which cannot make a false claim provable. The check itself
// reaches Z3 as Dafny wrote it, and Z3's answers go straight back to Dafny.
package sieve

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
)

const (
	// launcher is the name under which this executable acts as the sieve.
	launcher = "asbefore-sieve"
	// solverVariable tells it where Z3 is.
	solverVariable = "ASBEFORE_SIEVE_Z3"
)

func init() {
	if filepath.Base(os.Args[0]) != launcher {
		return
	}
	if err := launch(os.Getenv(solverVariable), os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// Install puts into a folder a program that acts as z3 does, given the setting in its environment.
func Install(folder, z3 string) (program, setting string, err error) {
	self, err := os.Executable()
	if err != nil {
		return "", "", err
	}
	program = filepath.Join(folder, launcher)
	return program, solverVariable + "=" + z3, os.Symlink(self, program)
}

// launch returns when Z3 has ended.
func launch(z3 string, args []string) error {
	if !slices.Contains(args, "-in") {
		return syscall.Exec(z3, append([]string{z3}, args...), os.Environ())
	}
	cmd := exec.Command(z3, args...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	in, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	go func() {
		_ = Copy(in, os.Stdin) // Dafny notices a Z3 that ends early
		_ = in.Close()
	}()
	return cmd.Run()
}

// Copy passes on Dafny's commands, but for the axioms and declarations that the next check does not need.
func Copy(z3 io.Writer, dafny io.Reader) error {
	commands, out := bufio.NewScanner(dafny), bufio.NewWriterSize(z3, 1<<16)
	commands.Buffer(make([]byte, 1<<20), 1<<30)
	commands.Split(splitCommands)
	theory := newTheory()
	var check []string // from the push on
	checked := false   // since the last reset
	for commands.Scan() {
		command := commands.Bytes()
		is := func(start string) bool { return bytes.HasPrefix(command, []byte(start)) }
		switch {
		case is("(reset)"):
			theory.clear()
			check, checked = nil, false
		case checked, is("(get-info "):
		case is("(check-sat"):
			theory.write(out, check)
			checked = true
		case check != nil, is("(push "):
			check = append(check, string(command))
			continue
		case is("(assert"), is("(declare-fun "):
			theory.add(command)
			continue
		}
		fmt.Fprintf(out, "%s\n", command)
		if !is("(set-") {
			if err := out.Flush(); err != nil {
				return err
			}
		}
	}
	return commands.Err()
}

package work

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// Lock takes a file's lock, which the system gives up when the process ends in any way.
// If another holds it, Lock calls waiting once, and waits.
func Lock(ctx context.Context, name string, waiting func()) (release func(), err error) {
	file, err := os.OpenFile(name, os.O_CREATE|os.O_RDWR, 0o666)
	if err != nil {
		return nil, err
	}
	for first := true; ; first = false {
		if err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err == nil {
			return func() { _ = file.Close() }, nil
		} else if !errors.Is(err, syscall.EWOULDBLOCK) {
			break
		}
		if first {
			waiting()
		}
		if time.Sleep(50 * time.Millisecond); ctx.Err() != nil {
			err = context.Cause(ctx)
			break
		}
	}
	_ = file.Close()
	return nil, err
}

// setback is a failure to fill a folder. For a while, the other pairs that need the folder get the same answer.
type setback struct {
	err   error
	until time.Time
}

const setbackLasts = 10 * time.Minute

// cached returns a folder of the cache, which fill makes the first time. Only a folder with a
// mark beside it is whole; one without is what a killed process left.
func (m *Machine) cached(ctx context.Context, kind, id string, fill func(folder string) error) (string, error) {
	folder := filepath.Join(m.Cache, kind, id)
	mark := folder + ".ready"
	if exists(mark) && exists(folder) {
		return folder, nil
	}
	if err := os.MkdirAll(filepath.Dir(folder), 0o777); err != nil {
		return "", fmt.Errorf("%w; give --cache a folder that can be written", err)
	}
	release, err := Lock(ctx, folder+".lock", func() {})
	if err != nil {
		return "", err
	}
	defer release()
	if exists(mark) && exists(folder) {
		return folder, nil
	}
	if last, found := m.setbacks.Load(folder); found && time.Now().Before(last.(setback).until) {
		return "", last.(setback).err
	}
	if err := errors.Join(os.RemoveAll(mark), os.RemoveAll(folder)); err != nil {
		return "", err
	}
	if err := fill(folder); err != nil {
		_ = os.RemoveAll(folder)
		if !errors.Is(err, context.Canceled) && !blamesDisk(err.Error()) {
			m.setbacks.Store(folder, setback{err, time.Now().Add(setbackLasts)})
		}
		return "", err
	}
	return folder, os.WriteFile(mark, nil, 0o666)
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

package work

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// Lock takes a file's lock, which the system releases when the process ends in any way.
// If another holds it, Lock calls waiting once, and waits.
func Lock(ctx context.Context, name string, waiting func()) (release func(), err error) {
	file, err := os.OpenFile(name, os.O_CREATE|os.O_RDWR, 0o666)
	if err != nil {
		return nil, err
	}
	release = func() { _ = file.Close() }
	for first := true; ; first = false {
		err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil {
			return release, nil
		}
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			release()
			return nil, err
		}
		if first {
			waiting()
		}
		time.Sleep(50 * time.Millisecond)
		if ctx.Err() != nil {
			release()
			return nil, context.Cause(ctx)
		}
	}
}

// fillFailure is remembered for a while, so that the other pairs that need the folder do not each try again.
type fillFailure struct {
	err   error
	until time.Time
}

const retryFillAfter = 10 * time.Minute

// cached returns a folder of the cache, which fill makes the first time. Each attempt has a folder
// of its own, since the children of a killed process may still be writing to the last one.
// A link names the attempt that succeeded.
func (m *Machine) cached(ctx context.Context, kind, id string, fill func(folder string) error) (string, error) {
	attempts := filepath.Join(m.Cache, kind, id)
	link := filepath.Join(attempts, "ready")
	if folder, err := filepath.EvalSymlinks(link); err == nil {
		return folder, nil
	}
	if err := os.MkdirAll(filepath.Dir(attempts), 0o777); err != nil {
		return "", err
	}
	release, err := Lock(ctx, attempts+".lock", func() {})
	if err != nil {
		return "", err
	}
	defer release()
	if folder, err := filepath.EvalSymlinks(link); err == nil {
		return folder, nil
	}
	if last, found := m.fillFailures.Load(attempts); found && time.Now().Before(last.(fillFailure).until) {
		return "", last.(fillFailure).err
	}
	_ = os.RemoveAll(attempts) // what cannot be removed does no harm
	if err := os.MkdirAll(attempts, 0o777); err != nil {
		return "", err
	}
	attempt := rand.Text()[:8]
	if err := fill(filepath.Join(attempts, attempt)); err != nil {
		_ = os.RemoveAll(attempts)
		if !errors.Is(err, context.Canceled) && m.checkDisks(minFreeSpace) == nil {
			m.fillFailures.Store(attempts, fillFailure{err, time.Now().Add(retryFillAfter)})
		}
		return "", err
	}
	if err := os.Symlink(attempt, link); err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(link)
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

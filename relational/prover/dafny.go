package prover

import (
	"context"

	"asbefore/internal/cache"
	"asbefore/relational/prover/backend"
	"asbefore/relational/prover/dafny"
)

func findDafny(ctx context.Context, options Options) (backend.Backend, error) {
	d, err := locateDafny(ctx, options)
	if err != nil {
		return nil, err
	}
	d.Z3 = options.Z3
	if options.Cache != nil {
		d.Native = options.Cache.Folder(nativeFolder)
	}
	return d, nil
}

// locateDafny starts Dafny to ask for its version, unless the cache knows it.
func locateDafny(ctx context.Context, options Options) (*dafny.Dafny, error) {
	if options.Cache == nil {
		return dafny.Find(ctx, options.Dafny)
	}
	files, _ := cache.Installed(Files(options)...)
	key := cache.NewKey("the version of Dafny", files)
	var known struct{ Executable, Version string }
	if options.Cache.Get(key, &known) {
		return dafny.At(known.Executable, known.Version)
	}
	d, err := dafny.Find(ctx, options.Dafny)
	if err == nil {
		known.Executable, known.Version = d.Executable, d.Version
		options.Cache.Put(key, known)
	}
	return d, err
}

// nativeFolder holds Dafny's machine code, within the cache.
const nativeFolder = "dafny-native"

// Prepare does in options.Cache the one-time work that makes Dafny start sooner, and reports whether there was any.
func Prepare(ctx context.Context, options Options) (bool, error) {
	d, err := locateDafny(ctx, options)
	if err != nil && options.DafnyIsOptional() {
		return false, nil
	} else if err != nil || !d.RunsOnMono() {
		return false, err
	}
	compile := func(folder string) error { return d.CompileNative(ctx, folder) }
	return true, options.Cache.PutFolder(nativeFolder, compile)
}

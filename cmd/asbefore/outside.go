package main

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"asbefore/cmd/internal/propose"
	"asbefore/cmd/internal/workspace"
)

// modelFlags choose a model. Only flags do: no setting and no variable can have anything sent.
type modelFlags struct {
	name, endpoint, keyVariable string
	timeout                     time.Duration
	timeoutFlag                 string
}

func addModelFlags(cmd *cobra.Command, usage, timeoutFlag string) *modelFlags {
	m, flags := &modelFlags{timeoutFlag: "--" + timeoutFlag}, cmd.Flags()
	flags.StringVar(&m.name, "model", "", usage)
	flags.StringVar(&m.endpoint, "endpoint", "",
		"the base `URL` of an OpenAI-compatible API (default: a local Ollama, "+propose.Ollama+")")
	flags.StringVar(&m.keyVariable, "api-key-env", "",
		"send the key in the environment `VARIABLE` to --endpoint (default: no key)")
	flags.DurationVar(&m.timeout, timeoutFlag, 2*time.Minute, "how long to wait for one reply")
	return m
}

func (m *modelFlags) model(cmd *cobra.Command) (*propose.Model, error) {
	if m.name == "" {
		return nil, usageError(cmd, errors.New("name the model with --model"))
	} else if m.timeout <= 0 {
		return nil, usageError(cmd, errors.New(m.timeoutFlag+" must be above zero"))
	}
	model, err := propose.NewModel(m.name, m.endpoint, m.keyVariable, m.timeout)
	if err == nil {
		model.TimeoutFlag = m.timeoutFlag
	}
	return model, err
}

// addOutsideFlags adds the flags that bring inputs from outside. It returns what fills in the options from them.
func addOutsideFlags(cmd *cobra.Command, options *workspace.Options) func() error {
	flags := cmd.Flags()
	files := flags.StringArray("try", nil,
		"also try the snippets in `FILE`, each under a line \"# %%\" or \"# %% PATH::NAME\"; may be repeated")
	chosen := addModelFlags(cmd, "send the open edits to the model `NAME`, and try its snippets", "model-timeout")
	return func() error {
		asks := flags.Changed("model") || flags.Changed("endpoint") || flags.Changed("api-key-env")
		if options.NoExec && (asks || len(*files) > 0) {
			return usageError(cmd, errors.New("--try and --model run snippets, which --no-exec forbids"))
		}
		for _, file := range *files {
			snippets, err := workspace.ReadSnippets(file)
			if err != nil {
				return err
			}
			options.Snippets = append(options.Snippets, snippets...)
		}
		if !asks {
			return nil
		}
		model, err := chosen.model(cmd)
		if err == nil {
			options.Suggest = model.Snippets
		}
		return err
	}
}

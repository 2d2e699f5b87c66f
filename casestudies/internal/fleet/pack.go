package fleet

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/rand"
	"encoding/json"
	"slices"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/workflow"

	"asbefore/casestudies/internal/work"
)

const (
	// maxPayload keeps a payload, even in base64, under the 512 KiB at which Temporal warns.
	maxPayload = 256 << 10
	// partsTimeout is how long the parts of an outcome wait for a study whose process has died.
	partsTimeout = 30 * 24 * time.Hour
)

// packedOutcome is an outcome as compressed JSON: its first bytes, and the workflows that return the rest.
type packedOutcome struct {
	Head  []byte
	Parts []string
}

// part is a workflow that only stores some bytes, so that they do not swell a lane's history.
func part(_ workflow.Context, data []byte) ([]byte, error) { return data, nil }

func pack(ctx context.Context, c client.Client, queue string, outcome work.Outcome) (packedOutcome, error) {
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	if err := json.NewEncoder(zipper).Encode(outcome); err != nil {
		return packedOutcome{}, err
	}
	_ = zipper.Close() // writing to memory cannot fail
	p := packedOutcome{Head: packed.Next(maxPayload)}
	for data := range slices.Chunk(packed.Bytes(), maxPayload) {
		options := client.StartWorkflowOptions{
			ID:                       queue + "/part-" + rand.Text(),
			TaskQueue:                queue,
			WorkflowExecutionTimeout: partsTimeout,
		}
		if _, err := c.ExecuteWorkflow(ctx, options, partWorkflow, data); err != nil {
			return p, err
		}
		p.Parts = append(p.Parts, options.ID)
	}
	return p, nil
}

func unpack(ctx context.Context, c client.Client, p packedOutcome) (outcome work.Outcome, err error) {
	packed := bytes.NewBuffer(slices.Clone(p.Head))
	for _, id := range p.Parts {
		var data []byte
		if err := c.GetWorkflow(ctx, id, "").Get(ctx, &data); err != nil {
			return outcome, err
		}
		packed.Write(data)
	}
	unzipper, err := gzip.NewReader(packed)
	if err == nil {
		err = json.NewDecoder(unzipper).Decode(&outcome)
	}
	return outcome, err
}

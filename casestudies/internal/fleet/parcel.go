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
	// mostPayload keeps a payload, even in base64, under the 512 KiB at which Temporal warns.
	mostPayload = 256 << 10
	// partsLast is how long the parts of an outcome wait for a study whose process has died.
	partsLast = 30 * 24 * time.Hour
)

// parcel is an outcome as compressed JSON: its first bytes, and the workflows that return the rest.
type parcel struct {
	Head  []byte
	Parts []string
}

// part holds some bytes in a history of their own.
func part(_ workflow.Context, data []byte) ([]byte, error) { return data, nil }

func pack(ctx context.Context, c client.Client, queue string, outcome work.Outcome) (parcel, error) {
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	if err := json.NewEncoder(zipper).Encode(outcome); err != nil {
		return parcel{}, err
	}
	_ = zipper.Close() // writing to memory cannot fail
	p := parcel{Head: packed.Next(mostPayload)}
	for data := range slices.Chunk(packed.Bytes(), mostPayload) {
		options := client.StartWorkflowOptions{ID: queue + "/part-" + rand.Text(), TaskQueue: queue, WorkflowExecutionTimeout: partsLast}
		if _, err := c.ExecuteWorkflow(ctx, options, partWorkflow, data); err != nil {
			return p, err
		}
		p.Parts = append(p.Parts, options.ID)
	}
	return p, nil
}

func unpack(ctx context.Context, c client.Client, p parcel) (outcome work.Outcome, err error) {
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

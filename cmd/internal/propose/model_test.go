package propose

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/xeipuuv/gojsonschema"
)

// The refusal of LM Studio, as its users have reported it.
const refusal = `{"error":"'response_format.type' must be 'json_schema' or 'text'"}`

func TestAServerThatRefusesJSONModeIsGivenASchema(t *testing.T) {
	const reply = `{"requires": ["n > 0"], "ensures": []}`
	for takes, want := range map[string]string{
		"json_object": "json_object json_object",
		"json_schema": "json_object json_schema json_schema",
		"text":        "json_object json_schema json_schema",
	} {
		var asked []string
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			var request struct {
				Format struct {
					Type  string
					Shape struct{ Schema any } `json:"json_schema"`
				} `json:"response_format"`
			}
			_ = json.NewDecoder(r.Body).Decode(&request) // a bad request has no type, and is refused
			asked = append(asked, request.Format.Type)
			if request.Format.Type != takes {
				http.Error(w, refusal, http.StatusBadRequest)
				return
			}
			for text, fits := range map[string]bool{reply: true, `{"requires": []}`: false} {
				schema := gojsonschema.NewGoLoader(request.Format.Shape.Schema)
				verdict, err := gojsonschema.Validate(schema, gojsonschema.NewStringLoader(text))
				if takes == "json_schema" && (err != nil || verdict.Valid() != fits) {
					t.Errorf("the schema misjudges %s: %v", text, err)
				}
			}
			fmt.Fprintf(w, `{"choices": [{"message": {"content": %q}}]}`, reply)
		}))
		model, err := NewModel("tiny", server.URL, "", time.Minute)
		if err != nil {
			t.Fatal(err)
		}
		for range 2 {
			if got, err := model.ask(t.Context(), "", "", contractOnly); (got == reply) != (takes != "text") {
				t.Errorf("a server that takes %s: got %q, %v", takes, got, err)
			}
		}
		server.Close()
		if got := strings.Join(asked, " "); got != want {
			t.Errorf("a server that takes %s was asked for %s", takes, got)
		}
	}
}

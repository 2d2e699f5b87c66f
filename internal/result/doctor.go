package result

// Tool is the state of a program that comparisons need.
type Tool struct {
	Name    string
	Found   string // its version and place
	Problem string // what is wrong and how to put it right; "" if it works
}

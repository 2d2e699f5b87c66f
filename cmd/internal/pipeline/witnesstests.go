package pipeline

// writeTests keeps each witness as a pytest file, if Out asks for the evidence.
func (s *session) writeTests(tasks []*task) error {
	for _, t := range tasks {
		if s.Out != "" && t.search != nil {
			if err := t.search.WriteTests(s.Out); err != nil {
				return err
			}
		}
	}
	return nil
}

package storage

// hasOpenOutput is the condition of the index tasks_with_open_output.
const hasOpenOutput = `instr(output, '"open_at"')`

// OpenOutputs returns the tasks whose output this keeper still adds to after an attempt's end.
func (q queries) OpenOutputs(keeper string) ([]Record, error) {
	return q.records(`WHERE `+hasOpenOutput+` AND output ->> 'open_at' = ?`, keeper)
}

// OutputKeepers returns the keepers that have such outputs.
func (q queries) OutputKeepers() ([]string, error) {
	return all[string](q, `SELECT DISTINCT output ->> 'open_at' FROM tasks WHERE `+hasOpenOutput)
}

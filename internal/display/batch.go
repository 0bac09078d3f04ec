package display

import (
	"fmt"

	"taskd/internal/format"
	"taskd/internal/task"
)

// OnlyOneOfBatch says that a name, which elsewhere means a whole batch, was taken for this task.
// It is empty for any other reference.
func OnlyOneOfBatch(ref task.Ref, t *task.Task) string {
	if !ref.IsName() || t.Batch == 0 || t.Batch == t.ID {
		return ""
	}
	return fmt.Sprintf("%s is a batch, and this is only its task %d", format.Printable(shortValue(task.Quote(string(ref)))), t.ID)
}

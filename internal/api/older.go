package api

import (
	"slices"
	"strings"

	"taskd/internal/config"
	"taskd/internal/task"
	"taskd/internal/version"
)

const restartRemedy = "`taskctl shutdown`"

// explainAge adds the remedy to a refusal that comes from the daemon being older than this
// program. Versions cannot tell, since builds from source share one. But this program sends
// only what it knows itself, so what the daemon calls unknown is newer than the daemon.
func (c *Client) explainAge(refusal *task.Error, daemonVersion string) error {
	if strings.Contains(refusal.Message, restartRemedy) || !c.isNewer(refusal) {
		return refusal
	}
	versions := "both call themselves " + daemonVersion
	if daemonVersion != version.String() {
		versions = "it is version " + daemonVersion + ", not " + version.String()
	}
	return task.Errorf(refusal.Code, "%s; the daemon is older than this program (%s), so run %s or `taskd service restart` and try again; running tasks go on",
		strings.TrimSuffix(refusal.Message, "; see /v1/openapi.json"), versions, restartRemedy)
}

// isNewer goes by the words of daemons that are already released, and so cannot change.
func (c *Client) isNewer(refusal *task.Error) bool {
	message := refusal.Message
	starts := func(prefix string) bool { return strings.HasPrefix(message, prefix) }
	switch refusal.Code {
	case task.NotFound:
		return starts("there is no route ")
	case task.BadConfig:
		_, err := config.Load(c.Home.Config)
		return err == nil && strings.Contains(message, c.Home.Config)
	case task.Invalid:
		_, viewErr := task.ParseView("", between(message, `unknown view "`, `"`))
		key := between(message, "unknown key ", ";")
		return starts("unknown field ") || starts("unknown parameter ") || starts("/v1/") ||
			strings.Contains(message, `unknown view "`) && viewErr == nil ||
			slices.ContainsFunc(config.Default().Values(), func(known config.Value) bool { return known.Key == key })
	}
	return false
}

func between(text, before, after string) string {
	_, rest, _ := strings.Cut(text, before)
	middle, _, _ := strings.Cut(rest, after)
	return middle
}

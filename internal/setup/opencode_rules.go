package setup

import (
	"slices"
	"strconv"

	"taskd/internal/setup/settings"
)

// openCodeRule is an element of OpenCode 2's list permissions. The older
// settings permission and tools, which both versions read, say the same.
type openCodeRule struct {
	Action   string `json:"action"`
	Resource string `json:"resource"`
	Effect   string `json:"effect"`
}

// openCodeRules reads those of the whole file, or of the agent at a key.
func openCodeRules(file *settings.File, at settings.Key) (rules []openCodeRule) {
	for _, name := range file.Names(at.With("tools")) {
		if file.Get(at.With("tools", name)) == false {
			rules = append(rules, openCodeRule{name, "*", "deny"})
		}
	}
	add := func(key settings.Key, action, resource string) {
		if effect := file.String(key); effect != "" {
			rules = append(rules, openCodeRule{action, resource, effect})
		}
	}
	permission := at.With("permission")
	add(permission, "*", "*")
	for _, name := range file.NamesInOrder(permission) {
		add(permission.With(name), name, "*")
		for _, resource := range file.Names(permission.With(name)) {
			add(permission.With(name, resource), name, resource)
		}
	}
	for i := range file.Len(at.With("permissions")) {
		rule := at.With("permissions", strconv.Itoa(i))
		add(rule.With("effect"), file.String(rule.With("action")), file.String(rule.With("resource")))
	}
	return rules
}

// decideOn reports whether the user's rules say what is to happen with a tool. The last rule that
// matches holds. Leave to use every tool is no such decision where the shell has limits, which the
// tool would get round, unless the user has allowed that tool too.
func decideOn(rules []openCodeRule, tool string) bool {
	limited := slices.ContainsFunc(rules, func(r openCodeRule) bool {
		return r.Effect != "allow" && (matches(r.Action, "bash") || matches(r.Action, "shell"))
	})
	allowsAll := func(r openCodeRule) bool { return r.Action == "*" && r.Resource == "*" && r.Effect == "allow" }
	decided, allowed := false, false
	for _, r := range rules {
		switch {
		case !matches(r.Action, tool) || r.Resource != "*":
		case limited && allowsAll(r):
			decided = allowed
		default:
			decided, allowed = true, r.Effect == "allow"
		}
	}
	return decided
}

// askOpenCode adds rules, since OpenCode allows every tool that has none.
func askOpenCode(p *Plan, wanted bool) {
	plain, commented := openCodeSettings(p)
	// An agent's own rules come after the others, so they may allow again what those have asked for.
	places := []settings.Key{nil}
	for _, table := range []string{"agent", "agents"} {
		for _, name := range slices.Concat(plain.Names(settings.Key{table}), commented.Names(settings.Key{table})) {
			places = append(places, settings.Key{table, name})
		}
	}
	rulesAt := func(at settings.Key) []openCodeRule {
		return slices.Concat(openCodeRules(plain, at), openCodeRules(commented, at))
	}
	file := plain
	if commented.Text() != "" {
		file = commented // the last rule that matches holds
	}
	for _, at := range places {
		rules := rulesAt(nil)
		if at != nil {
			rules = append(rules, rulesAt(at)...)
		}
		for _, name := range actingTools {
			rule := openCodeRule{serverName + "_" + name, "*", "ask"}
			if !wanted {
				rule.deleteFrom(plain, at)
				rule.deleteFrom(commented, at)
			} else if !decideOn(rules, rule.Action) {
				rule.deleteFrom(file, at) // one that a later rule overrides
				rule.addTo(file, at)
				p.unasked = true
			}
		}
	}
}

// addTo uses the list only where there is one, since OpenCode 1 refuses it.
func (r openCodeRule) addTo(file *settings.File, at settings.Key) {
	list, permission := at.With("permissions"), at.With("permission")
	if file.Get(list) != nil {
		file.Set(list.With(strconv.Itoa(file.Len(list))), r)
		return
	}
	if effect := file.String(permission); effect != "" {
		file.Set(permission, map[string]string{"*": effect})
	}
	file.Set(permission.With(r.Action), r.Effect)
}

func (r openCodeRule) deleteFrom(file *settings.File, at settings.Key) {
	if key := at.With("permission", r.Action); file.String(key) == r.Effect {
		file.Delete(key)
	}
	for i := file.Len(at.With("permissions")) - 1; i >= 0; i-- {
		if key := at.With("permissions", strconv.Itoa(i)); file.String(key.With("action")) == r.Action && file.String(key.With("effect")) == r.Effect {
			file.Delete(key)
		}
	}
}

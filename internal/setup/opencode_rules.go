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

func openCodeRules(file *settings.File) (rules []openCodeRule) {
	for _, name := range file.Names(settings.Key{"tools"}) {
		if file.Get(settings.Key{"tools", name}) == false {
			rules = append(rules, openCodeRule{name, "*", "deny"})
		}
	}
	add := func(key settings.Key, action, resource string) {
		if effect := file.String(key); effect != "" {
			rules = append(rules, openCodeRule{action, resource, effect})
		}
	}
	permission := settings.Key{"permission"}
	add(permission, "*", "*")
	for _, name := range file.NamesInOrder(permission) {
		add(permission.With(name), name, "*")
		for _, resource := range file.Names(permission.With(name)) {
			add(permission.With(name, resource), name, resource)
		}
	}
	for i := range file.Len(settings.Key{"permissions"}) {
		rule := settings.Key{"permissions", strconv.Itoa(i)}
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
	rules := slices.Concat(openCodeRules(plain), openCodeRules(commented))
	file := plain
	if commented.Text() != "" {
		file = commented // the last rule that matches holds
	}
	for _, name := range actingTools {
		rule := openCodeRule{serverName + "_" + name, "*", "ask"}
		if !wanted {
			rule.deleteFrom(plain)
			rule.deleteFrom(commented)
		} else if !decideOn(rules, rule.Action) {
			rule.deleteFrom(file) // one that a later rule overrides
			rule.addTo(file)
			p.unasked = true
		}
	}
}

// addTo uses the list only where there is one, since OpenCode 1 refuses it.
func (r openCodeRule) addTo(file *settings.File) {
	list, permission := settings.Key{"permissions"}, settings.Key{"permission"}
	if file.Get(list) != nil {
		file.Set(list.With(strconv.Itoa(file.Len(list))), r)
		return
	}
	if effect := file.String(permission); effect != "" {
		file.Set(permission, map[string]string{"*": effect})
	}
	file.Set(permission.With(r.Action), r.Effect)
}

func (r openCodeRule) deleteFrom(file *settings.File) {
	if key := (settings.Key{"permission", r.Action}); file.String(key) == r.Effect {
		file.Delete(key)
	}
	for i := file.Len(settings.Key{"permissions"}) - 1; i >= 0; i-- {
		if key := (settings.Key{"permissions", strconv.Itoa(i)}); file.String(key.With("action")) == r.Action && file.String(key.With("effect")) == r.Effect {
			file.Delete(key)
		}
	}
}

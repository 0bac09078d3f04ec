package top

import (
	"strings"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
)

// prompt is a question on the last line.
type prompt struct {
	label, text string
	confirms    bool                 // y is yes, and any other key is no
	changed     func(string) tea.Cmd // after each edit; may be nil
	done        func(string) tea.Cmd // may be nil
}

func (m *model) answerPrompt(key tea.KeyPressMsg) tea.Cmd {
	p, name := m.prompt, key.String()
	switch {
	case p.confirms && strings.EqualFold(name, "y"), !p.confirms && name == "enter":
		m.prompt = nil
		if p.done == nil {
			return nil
		}
		return p.done(p.text)
	case p.confirms, name == "esc", name == "ctrl+c":
		undo := m.edit("")
		m.prompt = nil
		return undo
	case name == "backspace", name == "ctrl+h":
		_, size := utf8.DecodeLastRuneInString(p.text)
		return m.edit(p.text[:len(p.text)-size])
	case name == "ctrl+w":
		return m.edit(p.text[:strings.LastIndexByte(strings.TrimRight(p.text, " "), ' ')+1])
	case name == "ctrl+u":
		return m.edit("")
	}
	return m.edit(p.text + key.Text)
}

func (m *model) edit(text string) tea.Cmd {
	m.prompt.text = text
	if m.prompt.changed == nil {
		return nil
	}
	return m.prompt.changed(text)
}

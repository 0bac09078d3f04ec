// Package top is the live view of `taskctl top`. It reaches the daemon through
// package api alone.
//
// The model changes only in Update. Each call of the daemon is a command whose
// answer comes back as a message, and the feeds ask again when it has arrived.
package top

import (
	"context"
	"errors"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"taskd/internal/api"
	"taskd/internal/task"
)

// Options set up the view.
type Options struct {
	Group       string           // only its tasks; empty for all
	Colour      bool             // without it, only bold and reverse are used
	Environment task.Environment // for a task that is retried
}

// Run shows the view until the user leaves it.
func Run(ctx context.Context, client *api.Client, options Options) error {
	if _, err := client.List(ctx, api.ListQuery{Selector: task.Selector{Group: options.Group}, Limit: 1}); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	profile := colorprofile.ASCII
	if options.Colour {
		profile = colorprofile.ANSI
	}
	_, err := tea.NewProgram(newModel(ctx, client, options), tea.WithColorProfile(profile)).Run()
	if errors.Is(err, tea.ErrInterrupted) {
		return nil
	}
	return err
}

type model struct {
	ctx     context.Context
	options Options
	// Only what the user asks for may start a daemon, or an open view would undo a shutdown.
	actor, watcher *api.Client

	width, height int
	now           time.Time

	list                 taskList
	listFeed, searchFeed feed
	heard                time.Time // when the daemon last answered
	trouble              error     // why it did not
	info                 api.Info

	lastLines    map[int64]lastLine
	readingLines bool

	output     pager
	outputFeed feed
	shown      outputRequest

	zoomed, helping bool
	prompt          *prompt
	notice          notice
}

func newModel(ctx context.Context, client *api.Client, options Options) *model {
	now := time.Now()
	return &model{
		ctx: ctx, options: options, actor: client, watcher: &api.Client{Home: client.Home},
		now: now, heard: now, shown: outputRequest{view: views[0]},
	}
}

type tick struct{}

// nextTick moves the ages on while no daemon answers.
func nextTick() tea.Cmd { return tea.Every(time.Second, func(time.Time) tea.Msg { return tick{} }) }

func (m *model) Init() tea.Cmd { return tea.Batch(m.followTasks(), nextTick()) }

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	m.now = time.Now()
	next := m.handle(msg)
	m.list.scrollToSelection(m.listHeight())
	m.output.resize(m.width, m.outputHeight())
	return m, tea.Batch(next, m.followSelection(), m.seek(), m.readLastLines())
}

func (m *model) handle(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tick:
		return nextTick()
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case tea.KeyPressMsg:
		return m.press(msg)
	case tea.PasteMsg:
		if m.prompt != nil && !m.prompt.confirms {
			return m.edit(m.prompt.text + msg.Content)
		}
	case tasksRead:
		return m.takeTasks(msg)
	case tasksFound:
		return m.takeFound(msg)
	case outputRead:
		return m.takeOutput(msg)
	case lastLinesRead:
		m.takeLastLines(msg)
	case acted:
		return m.takeResult(msg)
	}
	return nil
}

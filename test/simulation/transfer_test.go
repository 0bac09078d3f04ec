package simulation_test

// transfer finishes one upload, fetch or return of files. Each needs a link that works at that moment.
func (m *machine) transfer() bool {
	if m.side == nil || m.conn.closed {
		return false
	}
	if m.worker != nil {
		g := m.worker.find(func(g *guest) bool { return g.AwaitsTree && g.Held && !g.Report.State.Final() })
		if g != nil {
			g.AwaitsTree = false
			m.commit(g.uid)
		}
		return g != nil
	}
	t := m.owner.pick(0, func(t *owned) bool {
		return t.MayBeUnsent() && t.job.hasTree && !t.job.uploaded || t.Returning != nil && m.hub.core.Connection(t.Worker) != 0
	})
	if t == nil {
		return false
	}
	uid := t.UID
	if t.job.uploaded = true; t.Returning != nil {
		t.job.returned = true
		m.owner.hear(t, t.Returned(*t.Returning))
	}
	m.commit(uid)
	return true
}

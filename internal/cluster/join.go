package cluster

import (
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/nats-io/nkeys"

	"taskd/internal/api"
	"taskd/internal/cluster/exchange"
	"taskd/internal/cluster/protocol"
	"taskd/internal/task"
)

// Join makes this machine a member of the token's hub. A member may join again: to change
// its name or pools, or because its hub was set up afresh. It keeps its key, and so its tasks.
func (l *Link) Join(ctx context.Context, request api.JoinRequest) (api.Machines, error) {
	token, err := protocol.ParseToken(request.Token)
	if err != nil {
		return api.Machines{}, err
	}
	l.changing.Lock()
	defer l.changing.Unlock()
	before := l.now().member
	if !bytes.Equal(before.Pin, token.Pin) && l.settled(ctx).conn != nil {
		return api.Machines{}, task.Errorf(task.Conflict, "this machine has joined the hub at %s; run `taskctl leave` first", before.Address)
	}
	member, err := l.keyed()
	if err != nil {
		return api.Machines{}, err
	}
	// The hub gives a key one connection.
	l.stop()
	joined, err := l.present(ctx, member, token, request)
	if err == nil && !bytes.Equal(member.Pin, token.Pin) {
		err = l.Engine.Sharing.ForgetHub()
	}
	if err == nil {
		err = joined.save(l.Home)
	}
	if err != nil {
		l.start(member)
		return api.Machines{}, err
	}
	l.start(joined)
	return l.Machines(ctx), nil
}

// keyed saves a new key before the hub sees it, so that a join whose answer was lost can be repeated.
func (l *Link) keyed() (membership, error) {
	member, err := loadMembership(l.Home)
	if err != nil || member.Seed != "" {
		return member, err
	}
	key, err := nkeys.CreateUser()
	if err != nil {
		return member, err
	}
	seed, err := key.Seed()
	if err != nil {
		return member, err
	}
	member.Seed = string(seed)
	return member, member.save(l.Home)
}

func (l *Link) present(ctx context.Context, member membership, token protocol.Token, request api.JoinRequest) (membership, error) {
	member.Address, member.Pin, member.Path = token.Address, token.Pin, cmp.Or(request.Path, task.Text(os.Getenv("PATH")))
	c, err := dial(ctx, &member, l.Log)
	if err != nil {
		return member, err
	}
	defer c.end(errHungUp)
	host, _ := os.Hostname() // the hub has a name for a machine without one
	var admitted protocol.Member
	err = c.askHub(protocol.JoinVerb, protocol.Join{
		Secret: hex.EncodeToString(token.Secret), Name: cmp.Or(request.Name, member.Name), Host: host, Pools: request.Pools, Kept: member.Pools, Role: member.Role,
	}, &admitted)
	member.Role, member.Name, member.Pools = admitted.Role, admitted.Name, admitted.Pools
	return member, err
}

// Leave gives the membership up. Without force it refuses to lose a task or a result by that.
func (l *Link) Leave(ctx context.Context, force bool) (left api.Left, err error) {
	l.changing.Lock()
	defer l.changing.Unlock()
	s := l.settled(ctx)
	if !s.member.joined() && (!force || !task.Damaged.Is(s.Fault)) {
		return left, s.Fault
	}
	if !force && !errors.Is(s.Fault, errRevoked) {
		if err := l.checkNothingShared(ctx); err != nil {
			return left, err
		}
	}
	l.stop()
	left = api.Left{Name: s.member.Name, Hub: s.member.Address}
	if c, err := dial(ctx, &s.member, l.Log); err == nil {
		left.HubWasTold = c.askHub(protocol.LeaveVerb, nil, nil) == nil
		c.end(errHungUp)
	}
	err = errors.Join(l.Engine.Sharing.CutOff(), l.Engine.Sharing.ForgetHub())
	if err == nil {
		err = os.Remove(l.Home.Membership())
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		l.start(s.member)
		return left, err
	}
	l.start(membership{})
	return left, nil
}

// checkNothingShared gives a worker a moment to note that its last results have arrived.
func (l *Link) checkNothingShared(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 4*exchange.SettleDelay)
	defer cancel()
	for ; ; time.Sleep(exchange.SettleDelay / 10) {
		uids, err := l.store.Unsettled()
		if err != nil || len(uids) == 0 {
			return err
		}
		if ctx.Err() != nil {
			return task.Errorf(task.Conflict, "tasks that this machine shares with others have not ended, or their results have not arrived (%d); wait for them, or pass --force, which makes them lost", len(uids))
		}
	}
}

// Machines describes the link, and the members as the hub last told of them.
func (l *Link) Machines(ctx context.Context) api.Machines {
	roster, err := l.askRoster(ctx)
	s := l.now()
	answer := api.Machines{Machines: []task.Machine{}}
	if !s.member.joined() && !task.Damaged.Is(s.Fault) {
		return answer
	}
	answer.Link = &api.Link{Hub: s.member.Address, Name: s.member.Name, Role: s.member.Role, Connected: err == nil}
	if err != nil {
		roster, answer.Link.Fault, answer.Link.Since = s.Roster, err.Error(), s.Since.UTC()
	}
	var ownAhead time.Duration
	if i := slices.IndexFunc(roster.Members, func(m protocol.Member) bool { return m.Name == s.member.Name }); i >= 0 {
		ownAhead = roster.Members[i].Ahead
	}
	for _, m := range roster.Members {
		m.Online = m.Online && err == nil
		if skew := m.Ahead - ownAhead; m.Ahead != 0 && skew.Abs() >= task.SkewTolerance {
			m.ClockSkew = int64(skew.Round(time.Second).Seconds())
		}
		answer.Machines = append(answer.Machines, m.Machine)
	}
	return answer
}

func (l *Link) askRoster(ctx context.Context) (roster protocol.Roster, err error) {
	s := l.settled(ctx)
	if s.conn == nil {
		return roster, s.Fault
	}
	err = s.conn.askHub(protocol.RosterVerb, nil, &roster)
	return roster, err
}

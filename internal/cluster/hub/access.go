package hub

import (
	"crypto/subtle"
	"encoding/base64"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nkeys"

	"taskd/internal/cluster/protocol"
	"taskd/internal/task"
)

// strangerTimeout is how long a connection lasts that is not a member's.
const strangerTimeout = 15 * time.Second

// Check lets in whoever proves that a key is theirs, with the rights of that key.
func (b *broker) Check(client server.ClientAuthentication) bool {
	options := client.GetOpts()
	if subtle.ConstantTimeCompare([]byte(options.Password), []byte(b.password)) == 1 {
		return b.register(client, options.Username, &server.User{})
	}
	select {
	case <-b.open:
	case <-b.ctx.Done():
		return false
	}
	key, keyErr := nkeys.FromPublicKey(options.Nkey)
	signature, signatureErr := base64.RawURLEncoding.DecodeString(options.Sig)
	if keyErr != nil || signatureErr != nil || len(client.GetNonce()) == 0 || key.Verify(client.GetNonce(), signature) != nil {
		return false
	}
	id := protocol.MachineID(options.Nkey)
	user := &server.User{Username: id, Permissions: strangerRights(id), ConnectionDeadline: time.Now().Add(strangerTimeout)}
	if member := b.connected(id, client.GetID()); member != nil {
		user = &server.User{Username: id, Permissions: memberRights(member, client.GetID())}
	}
	return b.register(client, tasksAccount, user)
}

func (b *broker) register(client server.ClientAuthentication, account string, user *server.User) bool {
	var err error
	if user.Account, err = b.server.LookupAccount(account); err != nil {
		return false
	}
	client.RegisterUser(user)
	return true
}

// strangerRights are enough to join, and to be told why one is not a member.
func strangerRights(id string) *server.Permissions {
	return &server.Permissions{
		Publish:   &server.SubjectPermission{Allow: []string{protocol.ToHub(id, "*")}},
		Subscribe: &server.SubjectPermission{Allow: []string{protocol.Replies(id) + ".>"}},
	}
}

func memberRights(m *protocol.Member, connection uint64) *server.Permissions {
	rights := strangerRights(m.ID)
	publish := func(subjects ...string) { rights.Publish.Allow = append(rights.Publish.Allow, subjects...) }
	publish(protocol.Pull("*", protocol.InboxConsumer(connection)))
	if m.Role == task.Submitter {
		for _, kind := range protocol.KindsOf(m.Role) {
			publish(protocol.Address{Owner: m.ID, UID: "*", Kind: kind, Party: "*"}.Subject())
		}
		publish(protocol.ToWorker("*", m.ID, "*"))
		rights.Subscribe.Allow = append(rights.Subscribe.Allow, protocol.RosterChanged)
		return rights
	}
	for _, kind := range protocol.KindsOf(m.Role) {
		publish(protocol.Address{Owner: "*", UID: "*", Kind: kind, Party: m.ID}.Subject())
	}
	rights.Subscribe.Allow = append(rights.Subscribe.Allow, protocol.ToWorker(m.ID, "*", "*"))
	rights.Response = &server.ResponsePermission{MaxMsgs: protocol.MaxAnswerBytes / protocol.WindowBytes, Expires: 2 * protocol.LongestAsk}
	return rights
}

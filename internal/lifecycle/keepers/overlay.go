package keepers

import (
	"context"
	"errors"

	"taskd/internal/lifecycle/keeper"
	"taskd/internal/lifecycle/ledger"
	"taskd/internal/storage"
)

// Overlay returns the claimed tasks that their keepers do not have running, and the
// claims ahead, which may have started since the last commit.
func (k *Set) Overlay(ctx context.Context, records []storage.Record) (outdated []*storage.Record) {
	byKeeper := map[string][]*storage.Record{}
	for i := range records {
		if r := &records[i]; r.Keeper != "" {
			byKeeper[r.Keeper] = append(byKeeper[r.Keeper], r)
		}
	}
	for id, claims := range byKeeper {
		client := k.client(id)
		reports, err := snapshot(ctx, client, claims)
		for _, r := range claims {
			report, known := reports[ledger.KeyOf(r)]
			known = known && r.Claimed()
			if known {
				ledger.Overlay(r, report)
			}
			if errors.Is(err, context.DeadlineExceeded) {
				r.Reason.V = silent(client)
			}
			if err == nil && (!known || report.Exit != nil) {
				outdated = append(outdated, r)
			}
		}
	}
	return outdated
}

func snapshot(ctx context.Context, client *keeper.Client, claims []*storage.Record) (map[keeper.Key]keeper.Report, error) {
	return snapshotOf(ctx, client, claims, ledger.KeyOf)
}

func snapshotOf(ctx context.Context, client *keeper.Client, records []*storage.Record, key func(*storage.Record) keeper.Key) (map[keeper.Key]keeper.Report, error) {
	if client == nil {
		return nil, keeper.ErrGone
	}
	keys := make([]keeper.Key, len(records))
	for i, r := range records {
		keys[i] = key(r)
	}
	ctx, cancel := context.WithTimeout(ctx, timeoutOf(client))
	defer cancel()
	reports, err := client.Snapshot(ctx, keys)
	byKey := make(map[keeper.Key]keeper.Report, len(reports))
	for _, report := range reports {
		byKey[report.Key] = report
	}
	return byKey, err
}

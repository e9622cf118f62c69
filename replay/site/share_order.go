package site

import (
	"cmp"
	"maps"
	"slices"

	"tracekit/job"
	"tracekit/replay"
	"tracekit/replay/internal/shares"
)

// shareOrder is the priority of [replay.FairShare]. A task's key is its user's rank among the
// users who have tasks in the queue. That costs a sort of those users at each instant.
type shareOrder struct {
	*engine
	tree  *shares.Tree
	ranks map[*shares.Account]float64
	users map[*owner]*shares.Account
}

func newShareOrder(e *engine, f replay.FairShare) (*shareOrder, error) {
	tree, err := shares.NewTree(f.HalfLife, f.Groups, e.names)
	o := &shareOrder{engine: e, tree: tree, ranks: map[*shares.Account]float64{}, users: map[*owner]*shares.Account{}}
	return o, err
}

func (o *shareOrder) accountOf(t *task) *shares.Account {
	if o.users[t.owner] == nil {
		o.users[t.owner] = o.tree.AccountOf(t.group, t.user)
	}
	return o.users[t.owner]
}

func (*shareOrder) next() job.Time    { return never }
func (o *shareOrder) started(t *task) { o.accountOf(t).Charge(o.now, int(t.procs)) }
func (o *shareOrder) ended(t *task)   { o.accountOf(t).Charge(o.now, -int(t.procs)) }

func (o *shareOrder) advance() bool {
	clear(o.ranks)
	for _, t := range o.queue {
		o.ranks[o.accountOf(t)] = 0
	}
	o.rank()
	return !slices.IsSortedFunc(o.queue, compareTasks)
}

// enqueued leaves the queue in order, since a further user does not reorder the others.
func (o *shareOrder) enqueued(t *task) {
	user := o.accountOf(t)
	if _, ranked := o.ranks[user]; !ranked {
		o.ranks[user] = 0
		o.rank()
	}
	t.key = o.ranks[user]
}

// rank gives tied users the same rank, and sets the keys of the queue.
func (o *shareOrder) rank() {
	compare := func(a, b *shares.Account) int { return shares.Compare(a, b, o.now) }
	users := slices.SortedFunc(maps.Keys(o.ranks), func(a, b *shares.Account) int {
		return cmp.Or(compare(a, b), cmp.Compare(a.Number, b.Number))
	})
	for i, user := range users {
		o.ranks[user] = float64(i)
		if i > 0 && compare(users[i-1], user) == 0 {
			o.ranks[user] = o.ranks[users[i-1]]
		}
	}
	for _, t := range o.queue {
		t.key = o.ranks[o.accountOf(t)]
	}
}

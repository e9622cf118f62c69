package replay

import (
	"math"

	"tracekit/job"
)

// FairShare is the [Order] that favours those who have used the least of their share.
//
// Users sit in a tree of groups. Usage is processor-seconds, charged as jobs run,
// and it decays. Two jobs are compared by the usage for the share of their topmost
// groups, then of the next level down to their users, then by arrival.
//
// This order changes with time, so no key can express it, and it cannot be a part of
// another order's key. To put some jobs first and share the rest, use [Policy.Streams].
// A type that embeds FairShare is fair share too, as long as it leaves the key as it is.
type FairShare struct {
	HalfLife job.Time // of usage; 0 means 7 days
	// Groups are the top of the tree. A job goes to where its user is listed; else
	// into the listed group that the log gives it; else into its own group at the top.
	// Whatever is not listed has one share.
	Groups []ShareGroup
}

// ShareGroup is a branch of the tree of shares.
type ShareGroup struct {
	Name   string
	Shares float64            // against the others at its level
	Users  map[string]float64 // the shares of users, by name
	Groups []ShareGroup
}

// Key returns NaN, since fair share has no key. So [Workload.Run] fails for an order
// that computes its own key from this one, instead of giving a wrong schedule.
func (FairShare) Key(Request) float64 { return math.Float64frombits(fairShareKey) }

// fairShareKey is the bits of a signalling NaN. Any arithmetic turns it into a quiet NaN,
// which has other bits. So a key with these bits is one that was passed on unchanged.
const fairShareKey = 0x7ff0_0000_0000_0001

// fairShareOrder is FairShare, a pointer to it, or any type that embeds either.
type fairShareOrder interface {
	Order
	fairShare() FairShare
}

func (f FairShare) fairShare() FairShare { return f }

package shipper

import (
	"time"

	"gleaner.dev/gleaner/internal/plan/logsplan"
)

// teamSteps is what all of a tenant's jobs get each second. They can save up to logsplan.PodSteps.
const teamSteps = 5_000_000

// allowance is what a team's relabelling may still cost.
type allowance struct {
	steps int
	at    time.Time
}

// renewed returns a full allowance for nil.
func (a *allowance) renewed(now time.Time) *allowance {
	if a == nil {
		return &allowance{logsplan.PodSteps, now}
	}
	return &allowance{int(min(logsplan.PodSteps, float64(a.steps)+teamSteps*now.Sub(a.at).Seconds())), now}
}

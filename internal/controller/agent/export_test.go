package agent

import "time"

// SetOldPodsPatience shortens a wait of minutes.
func (o *Options) SetOldPodsPatience(patience time.Duration) { o.oldPodsPatience = patience }

// SetProbeTime changes how long the old operator gets to show that it runs.
func (o *Options) SetProbeTime(wait time.Duration) { o.probeTime = wait }

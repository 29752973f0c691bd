package agent

import "time"

// SetOldPodsPatience shortens a wait of minutes.
func (o *Options) SetOldPodsPatience(patience time.Duration) { o.oldPodsPatience = patience }

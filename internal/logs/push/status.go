package push

import (
	"fmt"

	"gleaner.dev/gleaner/internal/collectorapi"
	"gleaner.dev/gleaner/internal/delivery"
)

// Status describes a client, with no credentials.
type Status = collectorapi.LogClient

// Status describes an instance's clients, including those that were refused.
func (m *Manager) Status(id string) (list []Status) {
	m.roster.Lock()
	defer m.roster.Unlock()
	for _, d := range m.roster.Of(id) {
		list = append(list, d.status())
	}
	return append(list, m.refused[id]...)
}

func (d *destination) status() Status {
	c := d.client.Load()
	status := Status{URL: delivery.DisplayURL(c.URL)}
	if refusal := c.refusal.Load(); refusal != nil {
		status.LastRefusal = *refusal
	}
	var oldest *trouble
	failing := 0
	for _, l := range d.allLanes() {
		status.Queues++
		status.PendingBytes += l.queue.Usage().Held
		status.PendingLines += l.queue.Pending()
		if since := l.queue.WaitingSince(); !since.IsZero() && (status.WaitingSince.IsZero() || since.Before(status.WaitingSince)) {
			status.WaitingSince = since
		}
		if l.full() {
			status.FullQueues++
		}
		if t := l.trouble.Load(); t != nil {
			if failing++; oldest == nil || t.since.Before(oldest.since) {
				oldest = t
			}
		}
	}
	switch {
	case failing == 1:
		status.LastError = oldest.err.Error()
	case failing > 1:
		status.LastError = fmt.Sprintf("%s (and %d more queues fail)", oldest.err, failing-1)
	}
	return status
}

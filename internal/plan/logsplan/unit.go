// Package logsplan defines the units of a log collector's plan and makes them ready to run.
// The operator validates with the same code that collectors run.
package logsplan

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"time"

	"github.com/prometheus/common/config"
	"github.com/prometheus/common/model"
	"golang.org/x/net/http/httpguts"
	"k8s.io/apimachinery/pkg/types"

	"gleaner.dev/gleaner/internal/plan"
	"gleaner.dev/gleaner/internal/plan/commonplan"
)

// SettingsUnit is the name of the one unit that holds Settings.
const SettingsUnit = "settings"

// Unit is the translation of one object. Exactly one of its last five fields is set.
type Unit struct {
	// UID and Policy say which object, under which rules, the unit came from. It may stand in for
	// a later, rejected version of the object only while both hold.
	UID    types.UID `json:"uid,omitempty"`
	Policy string    `json:"policy,omitempty"`
	// Trusted units may use the collector's environment, and read files other than their pods' logs.
	Trusted bool `json:"trusted,omitempty"`
	// InstanceID is the instance that the unit describes or belongs to, as namespace/name.
	InstanceID string `json:"instanceID,omitempty"`
	// Pod goes with Events. It is the operator's own note of what it built the pod from.
	Pod json.RawMessage `json:"pod,omitempty"`

	Settings   *Settings   `json:"settings,omitempty"`
	Instance   *Instance   `json:"instance,omitempty"`
	Job        *Job        `json:"job,omitempty"`
	Additional *Additional `json:"additional,omitempty"`
	Events     *Events     `json:"events,omitempty"`
}

// Decode refuses a unit with fields that this version does not know, rather than run part of it.
func Decode(encoded []byte) (*Unit, error) { return plan.Decode[Unit](encoded) }

// Settings apply to the whole collector.
type Settings struct {
	APIServer *commonplan.APIServer `json:"apiServer,omitempty"`
}

// Instance is a set of clients that jobs send to. With none it is idle, and its jobs read nothing.
type Instance struct {
	Clients []Client `json:"clients,omitempty"`
	// SyncPeriod is the time between searches for files. Zero is 10 s, and less than 1 s is 1 s.
	SyncPeriod time.Duration `json:"syncPeriod,omitempty"`
	// PromtailPositions is the old agent's file, relative to the storage path: <namespace>/<name>.yml.
	PromtailPositions string `json:"promtailPositions,omitempty"`
	// Untrusted is set when a tenant chose the clients, and not when they are the agent's.
	Untrusted bool `json:"untrusted,omitempty"`
}

// Endpoints checks the instance and returns where each of its clients connects.
func (i *Instance) Endpoints(env commonplan.Env) ([]Endpoint, error) {
	if i.PromtailPositions != "" && !filepath.IsLocal(i.PromtailPositions) {
		return nil, errors.New("the positions file must lie within the storage path")
	}
	if i.Untrusted {
		env = nil
	}
	endpoints := make([]Endpoint, len(i.Clients))
	for n := range i.Clients {
		var err error
		if endpoints[n], err = i.Clients[n].Endpoint(env); err != nil {
			return nil, fmt.Errorf("clients[%d].%w", n, err)
		}
	}
	return endpoints, nil
}

// Client is a store's push endpoint. Zero values take Promtail's defaults.
type Client struct {
	URL      string `json:"url"`
	TenantID string `json:"tenantID,omitempty"`
	// ExternalLabels include the agent's own label.
	ExternalLabels map[string]string `json:"externalLabels,omitempty"`
	HTTP           commonplan.HTTP   `json:"http,omitzero"`
	// BearerToken was written in the manifest itself, so unlike a Secret's it may name a variable.
	BearerToken string `json:"bearerToken,omitempty"`
	Pacing
}

// Pacing says how a client batches and retries.
type Pacing struct {
	BatchWait  time.Duration `json:"batchWait,omitempty"`
	BatchSize  int           `json:"batchSize,omitempty"`
	Timeout    time.Duration `json:"timeout,omitempty"`
	MinBackoff time.Duration `json:"minBackoff,omitempty"`
	MaxBackoff time.Duration `json:"maxBackoff,omitempty"`
}

// Endpoint is a client with its variables expanded.
type Endpoint struct {
	URL            *url.URL
	TenantID       string
	ExternalLabels map[string]string
	HTTP           config.HTTPClientConfig
	Pacing
}

// Endpoint returns the client, validated. Its errors start with the name of the CRD's field, and hold no credentials.
func (c *Client) Endpoint(env commonplan.Env) (Endpoint, error) {
	e := Endpoint{TenantID: env.Expand(c.TenantID), ExternalLabels: map[string]string{}, HTTP: config.DefaultHTTPClientConfig, Pacing: c.Pacing}
	var err error
	if e.URL, err = commonplan.ParseURL(env.Expand(c.URL), "http", "https"); err != nil {
		return e, fmt.Errorf("url: %w", err)
	}
	for name, value := range c.ExternalLabels {
		e.ExternalLabels[name] = env.Expand(value)
	}
	e.HTTP.BearerToken = config.Secret(env.Expand(c.BearerToken))
	if e.HTTP, err = c.HTTP.Config(e.HTTP, env); err != nil {
		return e, err
	}
	return e, e.Check()
}

// Check refuses what no store would take.
func (e *Endpoint) Check() error {
	for name := range e.ExternalLabels {
		if !model.LegacyValidation.IsValidLabelName(name) {
			return fmt.Errorf("externalLabels: %q is not a label's name: use letters, digits and underscores", name)
		}
	}
	switch {
	case !httpguts.ValidHeaderFieldValue(e.TenantID):
		return errors.New("tenantId: remove its control characters")
	case min(e.BatchWait, e.Timeout, e.MinBackoff, e.MaxBackoff) < 0 || e.BatchSize < 0:
		return errors.New("batchWait, batchSize, timeout and backoffConfig cannot be negative")
	case e.MinBackoff > cmp.Or(e.MaxBackoff, e.MinBackoff):
		return errors.New("backoffConfig: the shortest wait is longer than the longest")
	}
	return nil
}

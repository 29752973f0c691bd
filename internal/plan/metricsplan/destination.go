package metricsplan

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	remoteapi "github.com/prometheus/client_golang/exp/api/remote"
	common "github.com/prometheus/common/config"
	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/config"
	"github.com/prometheus/sigv4"

	"gleaner.dev/gleaner/internal/plan/commonplan"
)

// Destination is a remote-write store. Zero values take Prometheus's defaults.
type Destination struct {
	Name    string            `json:"name,omitempty"`
	URL     string            `json:"url"`
	Timeout time.Duration     `json:"timeout,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
	HTTP    commonplan.HTTP   `json:"http,omitzero"`
	// BearerToken was written in the manifest itself, so unlike a Secret's it may name a variable.
	BearerToken string            `json:"bearerToken,omitempty"`
	SigV4       *SigV4            `json:"sigv4,omitempty"`
	Rules       []commonplan.Rule `json:"rules,omitempty"`

	// Version2 asks for remote write 2.0.
	Version2 bool `json:"version2,omitempty"`
	// TenantLabel, if set, routes each series to the tenant that it names, through TenantHeader.
	TenantLabel  string `json:"tenantLabel,omitempty"`
	TenantHeader string `json:"tenantHeader,omitempty"`

	MaxLanes          int           `json:"maxLanes,omitempty"`
	MaxSamplesPerSend int           `json:"maxSamplesPerSend,omitempty"`
	BatchDeadline     time.Duration `json:"batchDeadline,omitempty"`
	MinBackoff        time.Duration `json:"minBackoff,omitempty"`
	MaxBackoff        time.Duration `json:"maxBackoff,omitempty"`

	SkipMetadata     bool          `json:"skipMetadata,omitempty"`
	MetadataInterval time.Duration `json:"metadataInterval,omitempty"`
}

// SigV4 is AWS request signing.
type SigV4 struct {
	Region    string `json:"region,omitempty"`
	AccessKey string `json:"accessKey,omitempty"`
	SecretKey string `json:"secretKey,omitempty"`
	Profile   string `json:"profile,omitempty"`
	RoleARN   string `json:"roleARN,omitempty"`
}

// Config returns the destination, validated.
func (d *Destination) Config(env commonplan.Env) (*config.RemoteWriteConfig, error) {
	write := config.DefaultRemoteWriteConfig
	address, err := commonplan.ParseURL(env.Expand(d.URL), "http", "https")
	if err != nil {
		return nil, fmt.Errorf("url: %w", err)
	}
	write.URL = &common.URL{URL: address}
	write.Name = d.Name
	if d.Version2 {
		write.ProtobufMessage = remoteapi.WriteV2MessageType
	}
	write.RemoteTimeout = cmp.Or(model.Duration(d.Timeout), write.RemoteTimeout)
	write.SendExemplars, write.SendNativeHistograms = true, true
	write.MetadataConfig.Send = !d.SkipMetadata
	write.MetadataConfig.SendInterval = cmp.Or(model.Duration(d.MetadataInterval), write.MetadataConfig.SendInterval)
	d.tune(&write.QueueConfig)
	write.Headers = make(map[string]string, len(d.Headers))
	for name, value := range d.Headers {
		write.Headers[name] = env.Expand(value)
	}
	if s := d.SigV4; s != nil {
		write.SigV4Config = &sigv4.SigV4Config{
			Region: env.Expand(s.Region), Profile: s.Profile, RoleARN: env.Expand(s.RoleARN),
			AccessKey: s.AccessKey, SecretKey: common.Secret(s.SecretKey),
		}
		if write.SigV4Config.Validate() != nil {
			return nil, errors.New("sigv4: set both accessKey and secretKey, or neither")
		}
	}
	write.HTTPClientConfig.BearerToken = common.Secret(env.Expand(d.BearerToken))
	if write.HTTPClientConfig, err = d.HTTP.Config(write.HTTPClientConfig, env); err != nil {
		return nil, err
	}
	if write.WriteRelabelConfigs, err = commonplan.RuleConfigs(d.Rules, env, legacyNames); err != nil {
		return nil, err
	}
	return &write, validateWrite(write)
}

func (d *Destination) tune(queue *config.QueueConfig) {
	queue.RetryOnRateLimit = true
	queue.MaxShards = cmp.Or(d.MaxLanes, queue.MaxShards)
	queue.MaxSamplesPerSend = cmp.Or(d.MaxSamplesPerSend, queue.MaxSamplesPerSend)
	queue.BatchSendDeadline = cmp.Or(model.Duration(d.BatchDeadline), queue.BatchSendDeadline)
	// A bound that is left out gives way to the one that is set.
	queue.MaxBackoff = cmp.Or(model.Duration(d.MaxBackoff), max(queue.MaxBackoff, model.Duration(d.MinBackoff)))
	queue.MinBackoff = cmp.Or(model.Duration(d.MinBackoff), min(queue.MinBackoff, queue.MaxBackoff))
}

// validateWrite runs the checks that Prometheus makes only while decoding, such as that of
// reserved headers, by handing its decoder the finished value.
func validateWrite(write config.RemoteWriteConfig) error {
	var decoded config.RemoteWriteConfig
	return decoded.UnmarshalYAML(func(any) error {
		decoded = write
		return nil
	})
}

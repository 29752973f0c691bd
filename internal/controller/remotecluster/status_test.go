package remotecluster

import (
	"flag"
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"gleaner.dev/gleaner/api/gleaner/v1alpha1"
)

func TestOnlyNewsReplacesARecordedResult(t *testing.T) {
	result := func(minute, milliseconds int64, version string) []v1alpha1.ServiceStatus {
		return []v1alpha1.ServiceStatus{{
			Name: "a", Healthy: true, Version: version, Latency: &metav1.Duration{Duration: time.Duration(milliseconds) * time.Millisecond}, ObservedAt: metav1.Unix(60*minute, 0),
		}}
	}
	recorded := result(0, 30, "1")
	for _, noise := range [][]v1alpha1.ServiceStatus{result(9, 900, "1"), result(60, 55, "1"), result(60, 12, "1")} {
		assert.Equal(t, recorded, withoutNoise(noise, recorded))
	}
	for _, news := range [][]v1alpha1.ServiceStatus{result(10, 60, "1"), result(10, 5, "1"), result(0, 30, "2"), {{Name: "a"}}} {
		assert.Equal(t, news, withoutNoise(news, recorded))
	}
}

func TestALastingFailureKeepsItsText(t *testing.T) {
	for text, want := range map[string]string{
		"read tcp 10.0.0.1:51234->10.0.0.2:443: read: connection reset by peer":   "read: connection reset by peer",
		"dial tcp [fd00::1]:443: connect: connection refused":                     "connect: connection refused",
		"x509: expired: current time 2027-01-02T10:00:00Z is after 2026-01-01T00": "x509: expired: is after 2026-01-01T00",
	} {
		assert.Equal(t, want, steady(text))
	}
}

func TestATokenThatWasCutShortIsRenewedHalfway(t *testing.T) {
	policy := v1alpha1.TokenPolicy{RenewAfter: metav1.Duration{Duration: 20 * time.Minute}}
	assert.EqualValues(t, 1200, renewalOf(&v1alpha1.TokenStatus{IssuedAt: metav1.Unix(0, 0), ExpiresAt: metav1.Unix(3600, 0)}, policy).Unix())
	assert.EqualValues(t, 300, renewalOf(&v1alpha1.TokenStatus{IssuedAt: metav1.Unix(0, 0), ExpiresAt: metav1.Unix(600, 0)}, policy).Unix())
}

func TestAnOverdueRenewalIsTriedAgainBeforeTheTokenEnds(t *testing.T) {
	now := time.Now()
	p := &pass{link: &link{controller: &controller{options: &Options{interval: 24 * time.Hour}}}, began: now, cluster: &v1alpha1.RemoteCluster{}}
	p.cluster.Status.Token = &v1alpha1.TokenStatus{IssuedAt: metav1.NewTime(now.Add(-3 * time.Hour)), ExpiresAt: metav1.NewTime(now.Add(time.Hour))}
	assert.LessOrEqual(t, p.pause(), 30*time.Minute)
	p.cluster.Status.Token.ExpiresAt = metav1.NewTime(now)
	assert.Equal(t, 24*time.Hour, p.pause())
}

func TestFlags(t *testing.T) {
	parse := func(args ...string) (*Options, error) {
		var o Options
		flags := flag.NewFlagSet("", flag.ContinueOnError)
		flags.SetOutput(io.Discard)
		o.AddFlags(flags)
		if err := flags.Parse(args); err != nil {
			return nil, err
		}
		return &o, o.complete()
	}
	_, err := parse()
	assert.ErrorContains(t, err, "needs -remote-gateway")
	if o, err := parse("-remote-gateway=ops/gate"); assert.NoError(t, err) {
		assert.Equal(t, []string{"ops"}, o.namespaces)
		assert.Equal(t, "http://gate.ops.svc:8080", o.gatewayURL)
	}
	for bad, remedy := range map[string]string{
		"-remote-gateway=gate":              "namespace/name",
		"-remote-gateway-url=http://me@a":   "no user",
		"-remote-gateway-tls-secret=a":      "https",
		"-remote-namespaces=a,B":            `"B" is not`,
		"-remote-workers=0":                 "above zero",
		"-remote-interval=30":               "such as 30s",
		"-remote-grafana-secret-path=/a}$b": "absolute path",
	} {
		_, err := parse("-remote-gateway=ops/gate", bad)
		assert.ErrorContains(t, err, remedy, bad)
	}
}

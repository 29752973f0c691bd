package remotecluster

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"gleaner.dev/gleaner/internal/plan/gatewayplan"
)

// The keys of the callers' Secret and of Grafana's copy.
const (
	tokenKey = "token"
	caKey    = "ca.crt"
)

// callerPass is what the operator and Grafana call the gateway with.
type callerPass struct {
	token string
	// ca is empty where the gateway needs none.
	ca     []byte
	client *http.Client
}

// keepCallers tells the gateway of every token in the callers' Secret. One that is unfit fails alone.
func (g *gateway) keepCallers(ctx context.Context) error {
	secret, err := g.callersSecret(ctx)
	if err != nil {
		return err
	}
	var callers gatewayplan.Callers
	var errs []error
	own := ""
	for _, key := range slices.Sorted(maps.Keys(secret.Data)) {
		digest, err := gatewayplan.Digest(secret.Data[key])
		if err != nil {
			errs = append(errs, fmt.Errorf("key %s of Secret %s is not accepted: %w", key, secret.Name, err))
			continue
		}
		callers.Digests = append(callers.Digests, digest)
		if own == "" || key == tokenKey {
			own = string(bytes.TrimSpace(secret.Data[key]))
		}
	}
	unit, err := json.Marshal(callers)
	if err != nil {
		return err
	}
	if err := g.set(ctx, gatewayplan.CallersUnit, unit); err != nil {
		return err
	}
	if own == "" {
		g.pass.Store(nil)
		return errors.Join(append(errs, fmt.Errorf("nobody can call the gateway: add a token to Secret %s, or delete it to get a new one", secret.Name))...)
	}
	return errors.Join(append(errs, g.renewPass(ctx, own))...)
}

// callersSecret is created if absent and never changed, so that users can supply their own.
func (g *gateway) callersSecret(ctx context.Context) (*corev1.Secret, error) {
	name := g.options.gateway.Name + "-token"
	secret := &corev1.Secret{}
	err := g.home.Get(ctx, client.ObjectKey{Namespace: g.options.gateway.Namespace, Name: name}, secret)
	if apierrors.IsNotFound(err) {
		secret = &corev1.Secret{ObjectMeta: g.meta(name), Data: map[string][]byte{tokenKey: []byte(rand.Text())}}
		err = g.home.Create(ctx, secret)
	}
	if err != nil {
		return nil, fmt.Errorf("keep the callers' Secret: %w", err)
	}
	return secret, nil
}

func (g *gateway) renewPass(ctx context.Context, token string) error {
	var certificate corev1.Secret
	if name := g.options.tlsSecret; name != "" {
		if err := g.home.Get(ctx, client.ObjectKey{Namespace: g.options.gateway.Namespace, Name: name}, &certificate); err != nil {
			return fmt.Errorf("read the gateway's certificate authority: %w", err)
		}
	}
	ca, before := certificate.Data[caKey], g.pass.Load()
	if before != nil && before.token == token && bytes.Equal(before.ca, ca) {
		return nil
	}
	verified, err := (&gatewayplan.Cluster{CA: ca}).TLS()
	if err != nil {
		return fmt.Errorf("key %s of Secret %s: %w", caKey, certificate.Name, err)
	}
	g.pass.Store(&callerPass{token: token, ca: ca, client: &http.Client{
		Timeout: g.options.timeout, CheckRedirect: noRedirects,
		Transport: &http.Transport{TLSClientConfig: verified, MaxIdleConnsPerHost: 32, IdleConnTimeout: time.Minute},
	}})
	return nil
}

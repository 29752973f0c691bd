package remotecluster

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"gleaner.dev/gleaner/api/gleaner/v1alpha1"
	"gleaner.dev/gleaner/internal/plan/gatewayplan"
)

// grant is a token, and the way to the server that takes it.
type grant struct {
	route gatewayplan.Cluster
	token *v1alpha1.TokenStatus
}

// grant keeps the wanted objects, of which the first is the ServiceAccount, and gets a token of it.
// A namespace in which that fails costs only its own services, and never a renewal: there is then both a
// grant and an error.
func (p *pass) grant(ctx context.Context, r *remote, wanted []client.Object) (*grant, error) {
	defer p.release(r)
	account, err := p.keepObject(ctx, r, wanted[0])
	if err != nil {
		return nil, err
	}
	fit, err := p.keepRoles(ctx, r, wanted[1:])
	if apierrors.IsConflict(err) || !fit && p.isServedByOtherThan(account) {
		return nil, err
	}
	g, tokenErr := p.tokenFor(ctx, r, account)
	return g, errors.Join(err, tokenErr)
}

// isServedByOtherThan reports whether the gateway has a live token of an account that an earlier spec made.
func (p *pass) isServedByOtherThan(account client.Object) bool {
	return p.route != nil && time.Now().Before(p.route.Expires) && slices.ContainsFunc(p.cluster.Status.Objects, func(entry v1alpha1.RemoteObject) bool {
		return entry.UID == p.cluster.Status.Token.AccountUID && entry.UID != account.GetUID()
	})
}

// keepRoles reports whether they are fit to take over from another account's: some are in place, and
// trying again would add none.
func (p *pass) keepRoles(ctx context.Context, r *remote, wanted []client.Object) (fit bool, err error) {
	var errs []error
	for pair := range slices.Chunk(wanted, 2) {
		_, err := p.keepObject(ctx, r, pair[0])
		if err == nil { // A Role that is someone else's must not be bound.
			_, err = p.keepObject(ctx, r, pair[1])
		}
		if errs = append(errs, err); endsRequests(err) || apierrors.IsConflict(err) {
			break
		}
	}
	return slices.Contains(errs, nil) && !slices.ContainsFunc(errs, mayPass), errors.Join(errs...)
}

func describe(object client.Object) string {
	return kindOf(object) + " " + client.ObjectKeyFromObject(object).String()
}

// keepObject creates or repairs an object. It is on record before it exists, so none is ever forgotten.
func (p *pass) keepObject(ctx context.Context, r *remote, wanted client.Object) (client.Object, error) {
	live := emptyObject(kindOf(wanted))
	err := p.ask(func() error { return r.Get(ctx, client.ObjectKeyFromObject(wanted), live) })
	absent := isAbsent(err)
	if err != nil && !absent {
		return nil, r.explain(describe(wanted), err)
	}
	p.remember(r)
	if !absent && !p.owns(live) {
		return nil, faultf(reasonNameTaken, "%s in the remote cluster is someone else's, and is left alone: delete it", describe(wanted))
	}
	if absent {
		p.record(r, wanted)
		if err := p.saveStatus(ctx); err != nil {
			return nil, err
		}
	}
	err = p.ask(func() error {
		if absent {
			live = wanted.DeepCopyObject().(client.Object)
			return r.Create(ctx, live)
		}
		return r.repair(ctx, live, wanted)
	})
	if err != nil {
		return nil, r.explain(describe(wanted), err)
	}
	p.record(r, live)
	return live, nil
}

// isAbsent tells the API server's word that an object is not there from any other 404.
func isAbsent(err error) bool {
	return apierrors.IsNotFound(err) && !apierrors.IsUnexpectedServerError(err)
}

// repair undoes changes to what an object grants. A ServiceAccount grants nothing.
func (r *remote) repair(ctx context.Context, live, wanted client.Object) error {
	before := live.DeepCopyObject()
	switch live := live.(type) {
	case *rbacv1.Role:
		live.Rules = wanted.(*rbacv1.Role).Rules
	case *rbacv1.RoleBinding:
		wanted := wanted.(*rbacv1.RoleBinding)
		if live.RoleRef != wanted.RoleRef { // It cannot be changed in place.
			if err := r.Delete(ctx, live, client.Preconditions{UID: &live.UID}); err != nil {
				return err
			}
			return r.Create(ctx, wanted.DeepCopy())
		}
		live.Subjects = wanted.Subjects
	default:
		return nil
	}
	live.SetLabels(labels.Merge(live.GetLabels(), wanted.GetLabels()))
	if equality.Semantic.DeepEqual(before, live) {
		return nil
	}
	log.FromContext(ctx).Info("Updating an object in the remote cluster", "object", describe(live))
	return r.Update(ctx, live)
}

// tokenFor keeps the gateway's token while it is young and good. The old one stays valid after a
// renewal, so no request is lost to it.
func (p *pass) tokenFor(ctx context.Context, r *remote, account client.Object) (*grant, error) {
	var kept *grant
	if token := p.cluster.Status.Token; p.route != nil && token.AccountUID == account.GetUID() && token.ExpiresAt.Time.Equal(p.route.Expires) {
		kept = r.grantOf(p.route.Token, token)
		if time.Now().Before(renewalOf(token, p.cluster.Spec.Token)) && !p.isRevoked(ctx, r, kept) {
			return kept, nil
		}
	}
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{
		ExpirationSeconds: new(int64(p.cluster.Spec.Token.Lifetime.Seconds())),
	}}
	issued := time.Now().Truncate(time.Second)
	if err := p.ask(func() error { return r.SubResource("token").Create(ctx, account, request) }); err != nil {
		return kept, r.explain("a token of "+describe(account), err)
	}
	// The answer's spec holds the lifetime that was granted, which needs no agreement between clocks.
	lifetime := p.cluster.Spec.Token.Lifetime.Duration
	if granted := request.Spec.ExpirationSeconds; granted != nil {
		lifetime = time.Duration(*granted) * time.Second
	}
	return r.grantOf(request.Status.Token, &v1alpha1.TokenStatus{
		IssuedAt: metav1.NewTime(issued), ExpiresAt: metav1.NewTime(issued.Add(lifetime)), AccountUID: account.GetUID(),
	}), nil
}

func (r *remote) grantOf(secret string, token *v1alpha1.TokenStatus) *grant {
	g := &grant{route: r.endpoint, token: token}
	g.route.Token, g.route.Expires = secret, token.ExpiresAt.UTC()
	return g
}

// renewalOf leaves at least half of a token's life for riding out an outage.
func renewalOf(token *v1alpha1.TokenStatus, policy v1alpha1.TokenPolicy) time.Time {
	return token.IssuedAt.Add(min(policy.RenewAfter.Duration, token.ExpiresAt.Sub(token.IssuedAt.Time)/2))
}

// isRevoked looks into a refused probe: the server may have changed its signing key. A young token
// is spared, so that a server which takes none is not asked for one on every pass.
func (p *pass) isRevoked(ctx context.Context, r *remote, g *grant) bool {
	if !p.refused || time.Since(g.token.IssuedAt.Time) < 2*p.options.interval {
		return false
	}
	var status int
	if err := p.ask(func() (err error) { status, err = tryToken(ctx, &g.route, r.admin.Timeout); return err }); err != nil {
		return false
	}
	return status == http.StatusUnauthorized
}

func tryToken(ctx context.Context, route *gatewayplan.Cluster, timeout time.Duration) (status int, err error) {
	config, err := clientConfig(route)
	if err != nil {
		return 0, err
	}
	config.BearerToken, config.Timeout = route.Token, timeout
	asGateway, err := httpClientFor(config)
	if err != nil {
		return 0, err
	}
	defer utilnet.CloseIdleConnectionsFor(asGateway.Transport)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, route.Server+"/api", nil)
	if err != nil {
		return 0, err
	}
	response, err := asGateway.Do(request)
	if err != nil {
		return 0, fmt.Errorf("try the gateway's token: %w", err)
	}
	return response.StatusCode, response.Body.Close()
}

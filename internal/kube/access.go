package kube

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Answers expire for the sake of authorizers other than RBAC, whose changes cannot be watched.
const (
	// DeniedFor is how long a refusal is remembered.
	DeniedFor = 30 * time.Second
	// AllowedFor is how long a grant is.
	AllowedFor = 10 * time.Minute
)

// Permission is something that a ServiceAccount may or may not do.
type Permission struct {
	Account  types.NamespacedName
	Verb     string
	Resource schema.GroupResource
	// Namespace is empty for the whole cluster.
	Namespace string
}

// User is the name by which the API server knows the account.
func (p Permission) User() string {
	return "system:serviceaccount:" + p.Account.Namespace + ":" + p.Account.Name
}

// Groups are those that the API server puts the account in.
func (p Permission) Groups() []string {
	return []string{"system:authenticated", "system:serviceaccounts", "system:serviceaccounts:" + p.Account.Namespace}
}

// Review is the question to put to the API server.
func (p Permission) Review() authorizationv1.SubjectAccessReviewSpec {
	return authorizationv1.SubjectAccessReviewSpec{
		User: p.User(), Groups: p.Groups(),
		ResourceAttributes: &authorizationv1.ResourceAttributes{
			Namespace: p.Namespace, Verb: p.Verb, Group: p.Resource.Group, Resource: p.Resource.Resource,
		},
	}
}

// Reviewer asks the API server about permissions and remembers the answers.
type Reviewer struct {
	Client client.Writer
	// Namespaces, if set, are the only ones that it may ask about, with the rights that a Role can give.
	Namespaces []string

	mu      sync.Mutex
	answers map[Permission]answer
	// asking counts the questions under way, whose answers are void if epoch moves meanwhile.
	asking, epoch int
}

type answer struct {
	allowed bool
	expires time.Time
}

// CanAsk reports whether it can learn of permissions in a namespace, or with "" in the whole cluster.
func (r *Reviewer) CanAsk(namespace string) bool {
	return r.Namespaces == nil || slices.Contains(r.Namespaces, namespace)
}

// Allowed asks about the whole cluster first, since one yes there settles every namespace. What it
// cannot ask is not allowed.
func (r *Reviewer) Allowed(ctx context.Context, permission Permission) (bool, error) {
	everywhere := permission
	everywhere.Namespace = metav1.NamespaceAll
	if allowed, err := r.recall(ctx, everywhere); allowed || err != nil {
		return allowed, err
	}
	return r.recall(ctx, permission)
}

// Forget drops the answers that a change to RBAC in a namespace, or in all, could affect.
// It reports whether there were any.
func (r *Reviewer) Forget(namespace string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.epoch++
	before := len(r.answers)
	maps.DeleteFunc(r.answers, func(p Permission, _ answer) bool { return namespace == metav1.NamespaceAll || p.Namespace == namespace })
	return len(r.answers) < before || r.asking > 0
}

func (r *Reviewer) recall(ctx context.Context, p Permission) (bool, error) {
	if !r.CanAsk(p.Namespace) {
		return false, nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if known, ok := r.answers[p]; ok && time.Now().Before(known.expires) {
		return known.allowed, nil
	}
	epoch := r.epoch
	r.asking++
	r.mu.Unlock()
	allowed, err := r.ask(ctx, p)
	r.mu.Lock()
	r.asking--
	if err != nil || epoch != r.epoch {
		return allowed, err
	}

	lifetime := DeniedFor
	if allowed {
		lifetime = AllowedFor
	}
	if r.answers == nil {
		r.answers = map[Permission]answer{}
	}
	r.answers[p] = answer{allowed: allowed, expires: time.Now().Add(lifetime)}
	return allowed, nil
}

func (r *Reviewer) ask(ctx context.Context, p Permission) (bool, error) {
	spec := p.Review()
	global := &authorizationv1.SubjectAccessReview{Spec: spec}
	review, status := client.Object(global), &global.Status
	if r.Namespaces != nil {
		local := &authorizationv1.LocalSubjectAccessReview{ObjectMeta: metav1.ObjectMeta{Namespace: p.Namespace}, Spec: spec}
		review, status = local, &local.Status
	}
	// One team's loss of the operator's Role, as with its namespace, must not stop the others.
	if err := r.Client.Create(ctx, review); err != nil && (r.Namespaces == nil || !apierrors.IsForbidden(err)) {
		return false, fmt.Errorf("ask whether ServiceAccount %s may %s %s: %w", p.Account, p.Verb, p.Resource, err)
	}
	return status.Allowed, nil
}

package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	authorization "k8s.io/client-go/kubernetes/typed/authorization/v1"

	"gleaner.dev/gleaner/api/v1alpha1"
)

const closedNamespacePoll = 10 * time.Second

// closedNamespaces are those of -namespace in which the operator has no Role, as after a team
// deleted its namespace. A cache that included one would never fill, for anybody.
type closedNamespaces struct {
	reviews authorization.SelfSubjectAccessReviewInterface
	names   []string
}

// takeFrom returns the namespaces that are open.
func (c *closedNamespaces) takeFrom(ctx context.Context, namespaces []string) (open []string, err error) {
	for _, namespace := range namespaces {
		switch isOpen, err := c.isOpen(ctx, namespace); {
		case err != nil:
			return nil, err
		case isOpen:
			open = append(open, namespace)
		default:
			slog.Error("Not watching a namespace in which the operator may not list GrafanaAgents; grant its Role there, or take it off -namespace", "namespace", namespace)
			c.names = append(c.names, namespace)
		}
	}
	if len(open) == 0 && len(namespaces) > 0 {
		return nil, errors.New("-namespace: the operator may list GrafanaAgents in none of them: grant its Role")
	}
	return open, nil
}

func (c *closedNamespaces) isOpen(ctx context.Context, namespace string) (bool, error) {
	review, err := c.reviews.Create(ctx, &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{
		ResourceAttributes: &authorizationv1.ResourceAttributes{Namespace: namespace, Verb: "list", Group: v1alpha1.GroupVersion.Group, Resource: "grafanaagents"},
	}}, metav1.CreateOptions{})
	if err != nil {
		return false, fmt.Errorf("ask for the operator's rights in namespace %s: %w", namespace, err)
	}
	return review.Status.Allowed, nil
}

// Start ends the operator once one of them opens, since only a new cache can take it in.
func (c *closedNamespaces) Start(ctx context.Context) (restart error) {
	// Fails only when the operator stops.
	_ = wait.PollUntilContextCancel(ctx, closedNamespacePoll, false, func(ctx context.Context) (bool, error) {
		for _, namespace := range c.names {
			if open, _ := c.isOpen(ctx, namespace); open {
				restart = fmt.Errorf("namespace %s has opened to the operator, which must restart to watch it", namespace)
			}
		}
		return restart != nil || len(c.names) == 0, nil
	})
	return restart
}

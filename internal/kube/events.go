package kube

import (
	"context"
	"fmt"
	"strings"

	"github.com/cespare/xxhash/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Warn records a warning Event on a generation of an object. The Event is named after its content,
// so that saying the same thing again, as after a restart, adds nothing.
func Warn(ctx context.Context, writer client.Writer, on corev1.ObjectReference, generation int64, reason, message string) error {
	now := metav1.Now()
	prefix := strings.TrimRight(on.Name[:min(len(on.Name), 200)], ".-")
	return client.IgnoreAlreadyExists(writer.Create(ctx, &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: on.Namespace,
			Name:      fmt.Sprintf("%s.%x", prefix, xxhash.Sum64String(fmt.Sprint(on.UID, generation, reason, message))),
		},
		InvolvedObject: on,
		Type:           corev1.EventTypeWarning,
		Reason:         reason,
		Message:        Shorten(message),
		Source:         corev1.EventSource{Component: "gleaner-operator"},
		FirstTimestamp: now, LastTimestamp: now, Count: 1,
	}))
}

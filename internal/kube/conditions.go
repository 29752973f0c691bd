package kube

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// maxMessageBytes is the most that an Event's note holds, and keeps status small.
const maxMessageBytes = 1024

// True returns a condition that holds.
func True(conditionType, reason, message string) metav1.Condition {
	return metav1.Condition{Type: conditionType, Status: metav1.ConditionTrue, Reason: reason, Message: message}
}

// False returns a condition that does not hold.
func False(conditionType, reason, message string) metav1.Condition {
	return metav1.Condition{Type: conditionType, Status: metav1.ConditionFalse, Reason: reason, Message: message}
}

// Summary returns a condition of the given type that repeats the first of parts not to hold.
// If all hold it returns otherwise.
func Summary(otherwise metav1.Condition, parts ...metav1.Condition) metav1.Condition {
	for _, part := range parts {
		if part.Status != metav1.ConditionTrue {
			part.Type = otherwise.Type
			return part
		}
	}
	return otherwise
}

// SetConditions records conditions as observed at a generation.
func SetConditions(into *[]metav1.Condition, generation int64, conditions ...metav1.Condition) {
	for _, condition := range conditions {
		condition.ObservedGeneration, condition.Message = generation, Shorten(condition.Message)
		meta.SetStatusCondition(into, condition)
	}
}

// Steady returns an error's text with the API server's causes in order. They come in that of a map,
// and a status that changed with each try would bring on the next.
func Steady(err error) string {
	refusal, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok || !apierrors.IsInvalid(err) || refusal.ErrStatus.Details == nil || len(refusal.ErrStatus.Details.Causes) < 2 {
		return err.Error()
	}
	var causes []string
	for _, cause := range refusal.ErrStatus.Details.Causes {
		causes = append(causes, cause.Field+": "+cause.Message)
	}
	slices.Sort(causes)
	return strings.Replace(err.Error(), refusal.Error(), strings.Join(causes, "; "), 1)
}

// Shorten bounds a message, which may repeat a user's text of any length.
func Shorten(message string) string {
	if len(message) <= maxMessageBytes {
		return message
	}
	return strings.ToValidUTF8(message[:maxMessageBytes-len("...")], "") + "..."
}

// FirstLines bounds a list of messages, and says how many it left out.
func FirstLines(lines []string, limit int) []string {
	var first []string
	for _, line := range lines[:min(len(lines), limit)] {
		first = append(first, Shorten(line))
	}
	if len(lines) > limit {
		first = append(first, fmt.Sprintf("and %d more", len(lines)-limit))
	}
	return first
}

package trait

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"sigs.k8s.io/controller-runtime/pkg/client"

	oam "gleaner.dev/gleaner/api/oam/v1alpha1"
	"gleaner.dev/gleaner/internal/kube"
)

// Reasons of the Ready condition, and of Events.
const (
	reasonSelected     = "Selected"
	reasonDisabled     = "Disabled"
	reasonInvalid      = "InvalidSpec"
	reasonRefused      = "Refused"
	reasonNoWorkload   = "NoWorkload"
	reasonNoSelector   = "NoSelector"
	reasonNoPort       = "NoPort"
	reasonNoPods       = "NoPods"
	reasonNoCRD        = "UnknownKind"
	reasonNoMonitorCRD = "NoServiceMonitorCRD"
	reasonForbidden    = "Forbidden"
	reasonUnreadable   = "Unreadable"
	reasonNameTaken    = "NameTaken"
	reasonWriteFailed  = "WriteFailed"
	reasonNotSelected  = "NotSelected"
	reasonNoAgent      = "NoAgent"
	reasonRejected     = "Rejected"
)

// fault is why a trait has no monitor. No retry can mend it.
type fault struct {
	reason, message string
	// unknown is set if the answer may be another once something can be read or written. What the
	// trait made then stays.
	unknown bool
}

func (f *fault) Error() string { return f.message }

func faultf(reason, format string, args ...any) error {
	return &fault{reason: reason, message: fmt.Sprintf(format, args...)}
}

func unknownf(reason, format string, args ...any) error {
	return &fault{reason: reason, message: fmt.Sprintf(format, args...), unknown: true}
}

// reasonOf returns "" for an error that is no fault.
func reasonOf(err error) string {
	if f, ok := errors.AsType[*fault](err); ok {
		return f.reason
	}
	return ""
}

// newest returns the trait with the status that it was last given.
func (m *memory) newest(cached *oam.MetricsTrait) *oam.MetricsTrait {
	if m.written != nil && m.written.UID == cached.UID {
		if order, err := resourceversion.CompareResourceVersion(cached.ResourceVersion, m.written.ResourceVersion); err == nil && order < 0 {
			trait := *cached
			trait.Status = m.written.Status
			return &trait
		}
	}
	m.written = nil
	return cached
}

// report writes the status if it differs. It needs found only without a failure.
func (p *pass) report(ctx context.Context, trait *oam.MetricsTrait, found *outcome, failure error) error {
	status := oam.MetricsTraitStatus{}
	synced := kube.True(oam.ConditionSynced, "ReconcileSuccess", "")
	var ready metav1.Condition
	if failure == nil {
		status = oam.MetricsTraitStatus{
			Port: found.portValue, SelectorLabels: found.fixedLabels(), ServiceName: found.serviceName(trait), ServiceReused: found.reused != nil,
			ServiceMonitorName: oam.MonitorName(found.monitor.Name), ServiceMonitorNamespace: found.monitor.Namespace,
		}
		var err error
		if ready, err = p.readiness(ctx, found); err != nil {
			return err
		}
	} else {
		f, isFault := errors.AsType[*fault](failure)
		if !isFault {
			f = &fault{reason: reasonWriteFailed, unknown: true}
		}
		if f.unknown {
			status = trait.Status
		}
		if ready = kube.False(oam.ConditionReady, f.reason, kube.Steady(failure)); f.reason != reasonDisabled {
			synced = kube.False(oam.ConditionSynced, "ReconcileError", ready.Message)
		}
	}
	status.ObservedGeneration = trait.Generation
	// Another controller's conditions need not fit this schema.
	status.Conditions = slices.DeleteFunc(slices.Clone(trait.Status.Conditions), func(c metav1.Condition) bool {
		return c.Type != oam.ConditionSynced && c.Type != oam.ConditionReady
	})
	kube.SetConditions(&status.Conditions, trait.Generation, synced, ready)
	if equality.Semantic.DeepEqual(status, trait.Status) {
		return nil
	}
	if err := p.writeStatus(ctx, trait, status); err != nil {
		return client.IgnoreNotFound(err)
	}
	p.announce(trait, *apimeta.FindStatusCondition(status.Conditions, oam.ConditionReady))
	return nil
}

// writeStatus replaces it whole, since what another controller stored may not merge with ours.
func (p *pass) writeStatus(ctx context.Context, trait *oam.MetricsTrait, status oam.MetricsTraitStatus) error {
	type operation struct {
		Op    string `json:"op"`
		Path  string `json:"path"`
		Value any    `json:"value"`
	}
	patch, err := json.Marshal([]operation{{"test", "/metadata/uid", trait.UID}, {"add", "/status", status}})
	if err != nil {
		return err
	}
	// The answer is read as metadata, as its spec may not fit the type.
	answer := &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Namespace: trait.Namespace, Name: trait.Name}}
	answer.SetGroupVersionKind(traitKind)
	if err := p.live.Status().Patch(ctx, answer, client.RawPatch(types.JSONPatchType, patch), client.FieldOwner(kube.FieldManager)); err != nil {
		return fmt.Errorf("write the status: %w", err)
	}
	p.written = &oam.MetricsTrait{ObjectMeta: metav1.ObjectMeta{UID: answer.UID, ResourceVersion: answer.ResourceVersion}, Status: status}
	return nil
}

// announce records an Event when the Ready condition has changed. Under OAM it goes to the
// ApplicationConfiguration, since that is what the user wrote.
func (p *pass) announce(trait *oam.MetricsTrait, ready metav1.Condition) {
	if was := apimeta.FindStatusCondition(trait.Status.Conditions, oam.ConditionReady); was != nil && was.Reason == ready.Reason && was.Message == ready.Message {
		return
	}
	on := &corev1.ObjectReference{APIVersion: oam.GroupVersion.String(), Kind: oam.MetricsTraitKind, Namespace: trait.Namespace, Name: trait.Name, UID: trait.UID}
	for _, owner := range trait.OwnerReferences {
		if owner.Kind == "ApplicationConfiguration" && owner.APIVersion == "core.oam.dev/v1alpha2" {
			on.APIVersion, on.Kind, on.Name, on.UID = owner.APIVersion, owner.Kind, owner.Name, owner.UID
			ready.Message = kube.Shorten("MetricsTrait " + trait.Name + ": " + ready.Message)
			break
		}
	}
	severity := corev1.EventTypeWarning
	if ready.Status == metav1.ConditionTrue || ready.Reason == reasonDisabled {
		severity = corev1.EventTypeNormal
	}
	p.events.Event(on, severity, ready.Reason, ready.Message)
}

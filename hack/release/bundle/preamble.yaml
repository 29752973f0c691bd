# `kubectl delete --filename` deletes all that a file holds, and with a CRD or a namespace go the objects in it.
# This policy refuses those deletions. Its finalizers keep it in force through that command, and through a second try.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: gleaner-keep
  finalizers: [gleaner.dev/keep]
spec:
  matchConstraints:
    objectSelector:
      matchLabels: {gleaner.dev/keep: "true"}
    resourceRules:
      - {operations: [DELETE], apiGroups: [""], apiVersions: [v1], resources: [namespaces]}
      - {operations: [DELETE], apiGroups: [apiextensions.k8s.io], apiVersions: [v1], resources: [customresourcedefinitions]}
  validations:
    - expression: "false"
      reason: Forbidden
      message: it is kept, as your objects would be deleted with it. If you want that, first remove its label gleaner.dev/keep
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: gleaner-keep
  finalizers: [gleaner.dev/keep]
spec:
  policyName: gleaner-keep
  validationActions: [Deny]
---
apiVersion: v1
kind: Namespace
metadata:
  name: gleaner

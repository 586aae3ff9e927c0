# All that Afterimage needs, in the one namespace where its desktops run.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: afterimage
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [create, get, list, watch, patch, delete]
  # The screen, input, shell and files.
  - apiGroups: [""]
    resources: [pods/exec]
    verbs: [get, create]
  # The last line of an image that exits at once.
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
  # The timer that deletes a pod whose client has vanished.
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [create, patch, delete]
  # Turning a pod's network off.
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: [create, list, delete]

apiVersion: cluster.karmada.io/v1alpha1
kind: Cluster
metadata:
  name: eu-west
  labels: {env: production}
spec: {region: europe, syncMode: Push}
status:
  apiEnablements:
  - groupVersion: apps/v1
    resources:
    - {name: deployments, kind: Deployment}
  resourceSummary:
    allocatable: {cpu: '96', memory: 384Gi, pods: '550'}
    allocated: {cpu: '84', memory: 288Gi, pods: '120'}
---
apiVersion: cluster.karmada.io/v1alpha1
kind: Cluster
metadata:
  name: us-east
  labels: {env: production}
spec: {region: america, syncMode: Push}
status:
  apiEnablements:
  - groupVersion: apps/v1
    resources:
    - {name: deployments, kind: Deployment}
  resourceSummary:
    allocatable: {cpu: '128', memory: 512Gi, pods: '550'}
    allocated: {cpu: '88', memory: 464Gi, pods: '120'}
---
apiVersion: cluster.karmada.io/v1alpha1
kind: Cluster
metadata:
  name: us-west
  labels: {env: production}
spec: {region: america, syncMode: Push}
status:
  apiEnablements:
  - groupVersion: apps/v1
    resources:
    - {name: deployments, kind: Deployment}
  resourceSummary:
    allocatable: {cpu: '160', memory: 640Gi, pods: '550'}
    allocated: {cpu: '124', memory: 480Gi, pods: '120'}
---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: storefront, namespace: shop}
spec:
  resourceSelectors:
  - {apiVersion: apps/v1, kind: Deployment, name: storefront}
  placement:
    replicaScheduling:
      replicaSchedulingType: Divided
      replicaDivisionPreference: Weighted
      weightPreference: {dynamicWeight: AvailableReplicas}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: storefront
  namespace: shop
  annotations: {propagationpolicy.karmada.io/name: storefront, propagationpolicy.karmada.io/namespace: shop}
spec:
  replicas: 12
  template:
    spec:
      containers:
      - name: main
        resources:
          requests: {cpu: '2', memory: 4Gi}
---
apiVersion: work.karmada.io/v1alpha2
kind: ResourceBinding
metadata:
  name: storefront-deployment
  namespace: shop
  annotations: {propagationpolicy.karmada.io/name: storefront, propagationpolicy.karmada.io/namespace: shop}
  creationTimestamp: '2026-11-17T14:00:00Z'
spec:
  resource: {apiVersion: apps/v1, kind: Deployment, name: storefront, namespace: shop}
  replicas: 12
  replicaRequirements:
    resourceRequest: {cpu: '2', memory: 4Gi}
  placement:
    replicaScheduling:
      replicaSchedulingType: Divided
      replicaDivisionPreference: Weighted
      weightPreference: {dynamicWeight: AvailableReplicas}
---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: checkout, namespace: shop}
spec:
  resourceSelectors:
  - {apiVersion: apps/v1, kind: Deployment, name: checkout}
  placement:
    replicaScheduling:
      replicaSchedulingType: Divided
      replicaDivisionPreference: Weighted
      weightPreference:
        staticWeightList:
        - targetCluster:
            clusterNames: [eu-west]
          weight: 1
        - targetCluster:
            clusterNames: [us-east]
          weight: 2
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: checkout
  namespace: shop
  annotations: {propagationpolicy.karmada.io/name: checkout, propagationpolicy.karmada.io/namespace: shop}
spec:
  replicas: 9
  template:
    spec:
      containers:
      - name: main
        resources:
          requests: {cpu: '1', memory: 2Gi}
---
apiVersion: work.karmada.io/v1alpha2
kind: ResourceBinding
metadata:
  name: checkout-deployment
  namespace: shop
  annotations: {propagationpolicy.karmada.io/name: checkout, propagationpolicy.karmada.io/namespace: shop, policy.karmada.io/applied-placement: '{"replicaScheduling":{"replicaSchedulingType":"Divided","replicaDivisionPreference":"Weighted","weightPreference":{"staticWeightList":[{"targetCluster":{"clusterNames":["eu-west"]},"weight":1},{"targetCluster":{"clusterNames":["us-east"]},"weight":2}]}}}'}
  creationTimestamp: '2026-11-08T14:00:00Z'
spec:
  resource: {apiVersion: apps/v1, kind: Deployment, name: checkout, namespace: shop}
  replicas: 9
  replicaRequirements:
    resourceRequest: {cpu: '1', memory: 2Gi}
  placement:
    replicaScheduling:
      replicaSchedulingType: Divided
      replicaDivisionPreference: Weighted
      weightPreference:
        staticWeightList:
        - targetCluster:
            clusterNames: [eu-west]
          weight: 1
        - targetCluster:
            clusterNames: [us-east]
          weight: 2
  clusters:
  - {name: eu-west, replicas: 3}
  - {name: us-east, replicas: 6}
status:
  lastScheduledTime: '2026-11-16T14:00:00Z'
  conditions:
  - {type: Scheduled, status: 'True', reason: Success, lastTransitionTime: '2026-11-16T14:00:00Z'}
---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: indexer, namespace: search}
spec:
  resourceSelectors:
  - {apiVersion: apps/v1, kind: Deployment, name: indexer}
  placement:
    replicaScheduling:
      replicaSchedulingType: Divided
      replicaDivisionPreference: Weighted
      weightPreference: {dynamicWeight: AvailableReplicas}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: indexer
  namespace: search
  annotations: {propagationpolicy.karmada.io/name: indexer, propagationpolicy.karmada.io/namespace: search}
spec:
  replicas: 8
  template:
    spec:
      containers:
      - name: main
        resources:
          requests: {cpu: '2', memory: 16Gi}
---
apiVersion: work.karmada.io/v1alpha2
kind: ResourceBinding
metadata:
  name: indexer-deployment
  namespace: search
  annotations: {propagationpolicy.karmada.io/name: indexer, propagationpolicy.karmada.io/namespace: search, policy.karmada.io/applied-placement: '{"replicaScheduling":{"replicaSchedulingType":"Divided","replicaDivisionPreference":"Weighted","weightPreference":{"dynamicWeight":"AvailableReplicas"}}}'}
  creationTimestamp: '2026-11-08T14:00:00Z'
spec:
  resource: {apiVersion: apps/v1, kind: Deployment, name: indexer, namespace: search}
  replicas: 8
  replicaRequirements:
    resourceRequest: {cpu: '2', memory: 16Gi}
  placement:
    replicaScheduling:
      replicaSchedulingType: Divided
      replicaDivisionPreference: Weighted
      weightPreference: {dynamicWeight: AvailableReplicas}
  clusters:
  - {name: us-east, replicas: 8}
status:
  lastScheduledTime: '2026-11-16T14:00:00Z'
  conditions:
  - {type: Scheduled, status: 'True', reason: Success, lastTransitionTime: '2026-11-16T14:00:00Z'}
---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: ranker, namespace: search}
spec:
  resourceSelectors:
  - {apiVersion: apps/v1, kind: Deployment, name: ranker}
  placement:
    clusterAffinity:
      fieldSelector:
        matchExpressions:
        - key: region
          operator: In
          values: [america]
    replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: Aggregated}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: ranker
  namespace: search
  annotations: {propagationpolicy.karmada.io/name: ranker, propagationpolicy.karmada.io/namespace: search}
spec:
  replicas: 6
  template:
    spec:
      containers:
      - name: main
        resources:
          requests: {cpu: '4', memory: 8Gi}
---
apiVersion: work.karmada.io/v1alpha2
kind: ResourceBinding
metadata:
  name: ranker-deployment
  namespace: search
  annotations: {propagationpolicy.karmada.io/name: ranker, propagationpolicy.karmada.io/namespace: search, policy.karmada.io/applied-placement: '{"clusterAffinity":{"fieldSelector":{"matchExpressions":[{"key":"region","operator":"In","values":["america"]}]}},"replicaScheduling":{"replicaSchedulingType":"Divided","replicaDivisionPreference":"Aggregated"}}'}
  creationTimestamp: '2026-11-08T14:00:00Z'
spec:
  resource: {apiVersion: apps/v1, kind: Deployment, name: ranker, namespace: search}
  replicas: 6
  replicaRequirements:
    resourceRequest: {cpu: '4', memory: 8Gi}
  placement:
    clusterAffinity:
      fieldSelector:
        matchExpressions:
        - key: region
          operator: In
          values: [america]
    replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: Aggregated}
  clusters:
  - {name: us-west, replicas: 6}
status:
  lastScheduledTime: '2026-11-16T14:00:00Z'
  conditions:
  - {type: Scheduled, status: 'True', reason: Success, lastTransitionTime: '2026-11-16T14:00:00Z'}
---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: gateway, namespace: platform}
spec:
  resourceSelectors:
  - {apiVersion: apps/v1, kind: Deployment, name: gateway}
  placement:
    replicaScheduling: {replicaSchedulingType: Duplicated}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: gateway
  namespace: platform
  annotations: {propagationpolicy.karmada.io/name: gateway, propagationpolicy.karmada.io/namespace: platform}
spec:
  replicas: 2
  template:
    spec:
      containers:
      - name: main
        resources:
          requests: {cpu: 500m, memory: 1Gi}
---
apiVersion: work.karmada.io/v1alpha2
kind: ResourceBinding
metadata:
  name: gateway-deployment
  namespace: platform
  annotations: {propagationpolicy.karmada.io/name: gateway, propagationpolicy.karmada.io/namespace: platform, policy.karmada.io/applied-placement: '{"replicaScheduling":{"replicaSchedulingType":"Duplicated"}}'}
  creationTimestamp: '2026-11-08T14:00:00Z'
spec:
  resource: {apiVersion: apps/v1, kind: Deployment, name: gateway, namespace: platform}
  replicas: 2
  replicaRequirements:
    resourceRequest: {cpu: 500m, memory: 1Gi}
  placement:
    replicaScheduling: {replicaSchedulingType: Duplicated}
  clusters:
  - {name: eu-west, replicas: 2}
  - {name: us-east, replicas: 2}
  - {name: us-west, replicas: 2}
status:
  lastScheduledTime: '2026-11-16T14:00:00Z'
  conditions:
  - {type: Scheduled, status: 'True', reason: Success, lastTransitionTime: '2026-11-16T14:00:00Z'}

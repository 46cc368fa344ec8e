# An audit in eight shards. The image holds Rust, cargo-redden, and your project in /project.
# When the job is complete, run `cargo redden merge /results/shard-* -o OUT` on the same volume.
apiVersion: batch/v1
kind: Job
metadata:
  name: redden
spec:
  completionMode: Indexed
  completions: 8
  parallelism: 8
  backoffLimitPerIndex: 2
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: shard
          image: your-project-with-redden
          workingDir: /project
          command: [bash, -c]
          args:
            # Kubernetes gives the index and not the count. 2 and 5 are for the merge to decide.
            - cargo redden --workspace --shard auto/8 -j 4 -o "/results/shard-$JOB_COMPLETION_INDEX" || [[ $? = [25] ]]
          resources:
            requests: { cpu: "4", memory: 8Gi }
          volumeMounts:
            - { name: results, mountPath: /results }
      volumes:
        - name: results
          persistentVolumeClaim:
            claimName: redden-results

- name: Configure the web servers
  hosts: web
  gather_facts: false
  vars: { users: 3, lowest_port: 1 }
  tasks:
    - name: Choose the folder
      set_fact: { folder: "{{ playbook_dir }}/out/{{ inventory_hostname }}" }
    - name: Create the folder
      file: { path: "{{ folder }}", state: directory }
    - name: Name the users
      set_fact: { user: "{{ item }}" }
      with_sequence: end={{ users }} format=deploy-account-%d
    - name: Enable the debug log
      set_fact: { level: debug }
      when: http_port == 9000
    - name: Show the port
      debug: { msg: "listening on {{ http_port }}" }
    - name: Check the port
      command: test {{ http_port }} -ge {{ lowest_port }}
      changed_when: false
    - name: Mark the release
      set_fact: { release: 7 }
